// A learner's quiz in the terminal. It reads one answer a line, and needs NEXTQ_TOKEN.
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import { type ServiceError, status } from "@grpc/grpc-js";
import { Connection, hasStatus } from "./connection.js";
import type { GetCurrentQuestionResponse__Output as Current } from "./gen/nextq/v1/GetCurrentQuestionResponse.js";
import type { Step__Output as Step } from "./gen/nextq/v1/Step.js";
import type { SubmitAnswerRequest } from "./gen/nextq/v1/SubmitAnswerRequest.js";
import type { SubmitAnswerResponse__Output as Submitted } from "./gen/nextq/v1/SubmitAnswerResponse.js";

async function converse(nextq: Connection, lines: AsyncIterator<string>): Promise<void> {
  let step = await currentStep(nextq);
  for (show(step); step.question; show(step)) {
    const line = await lines.next();
    if (line.done) break;
    try {
      step = await submit(nextq, step.question.turn, line.value);
    } catch (error) {
      // The answer is empty or too long, or another device answered first. Nothing was saved.
      if (!hasStatus(error, [status.INVALID_ARGUMENT, status.FAILED_PRECONDITION])) throw error;
      console.log(`Refused: ${error.details}`);
      step = await currentStep(nextq);
    }
  }
  console.log(`Mark: ${Math.round(100 * step.progress!.mark)}%`);
}

/** Starts the quiz, or resumes it. The token says who the learner is. */
async function currentStep(nextq: Connection): Promise<Step> {
  return (await nextq.call<object, Current>(nextq.quiz.getCurrentQuestion, {})).next!;
}

async function submit(nextq: Connection, turn: number, answer: string): Promise<Step> {
  // The id is made once, outside the retries, so the answer counts once however often it is sent.
  const request = { requestId: randomUUID(), turn, answer };
  const { result, next } = await nextq.call<SubmitAnswerRequest, Submitted>(nextq.quiz.submitAnswer, request);
  console.log(`${result!.grade!.verdict} ${result!.reference}`);
  return next!;
}

function show({ skipped, question }: Step): void {
  for (const { text, evidence } of skipped) console.log(`Skipped: ${text} You said: ${evidence}`);
  console.log(question ? `${question.turn}. ${question.text}` : "The quiz is finished.");
  question?.choices.forEach((choice, index) => console.log(`   ${String.fromCharCode(65 + index)}) ${choice}`));
}

const input = createInterface({ input: process.stdin });
try {
  const token = process.env.NEXTQ_TOKEN;
  if (!token) throw new Error("set NEXTQ_TOKEN to a learner token, from `nextq learner token`");
  await converse(new Connection(process.env.NEXTQ_URL || "127.0.0.1:7470", token), input[Symbol.asyncIterator]());
} catch (error) {
  console.error(`Error: ${(error as ServiceError).details ?? (error as Error).message}`);
  process.exitCode = 1;
} finally {
  input.close();
}
