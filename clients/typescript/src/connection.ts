import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import type { QuizServiceClient } from "./gen/nextq/v1/QuizService.js";
import type { ProtoGrpcType } from "./gen/quiz.js";

const ATTEMPTS = 8;
const FIRST_PAUSE_MS = 200;
const DEADLINE_MS = 30_000;
const MAY_PASS = [
  grpc.status.UNAVAILABLE,
  grpc.status.CANCELLED,
  grpc.status.DEADLINE_EXCEEDED,
  grpc.status.RESOURCE_EXHAUSTED,
  grpc.status.ABORTED,
];

type Method<Request, Reply> = (
  request: Request,
  metadata: grpc.Metadata,
  options: grpc.CallOptions,
  callback: grpc.requestCallback<Reply>,
) => unknown;

export class Connection {
  readonly quiz: QuizServiceClient;
  private readonly metadata = new grpc.Metadata();

  /** `url` is host:port, or https://host:port for TLS. */
  constructor(url: string, token: string) {
    // These options must match those that `npm run build` makes the types with.
    const includeDirs = [join(import.meta.dirname, "../../../protos")];
    const protos = loadSync("nextq/v1/quiz.proto", { includeDirs, enums: String, defaults: true, oneofs: true });
    const { nextq } = grpc.loadPackageDefinition(protos) as unknown as ProtoGrpcType;
    const transport = url.startsWith("https://") ? grpc.credentials.createSsl() : grpc.credentials.createInsecure();
    this.quiz = new nextq.v1.QuizService(url.replace("https://", ""), transport);
    this.metadata.set("authorization", `Bearer ${token}`);
  }

  /** Sends the same request again for as long as its failure may pass. */
  async call<Request, Reply>(method: Method<Request, Reply>, request: Request): Promise<Reply> {
    for (let attempt = 1, pause = FIRST_PAUSE_MS; ; attempt++, pause *= 2) {
      try {
        return await this.once(method, request);
      } catch (error) {
        if (attempt === ATTEMPTS || !hasStatus(error, MAY_PASS)) throw error;
        console.error(`Trying again: ${error.details}`);
        // The random part keeps a whole class from coming back at the same moment.
        await sleep(pause * (1 + Math.random()));
      }
    }
  }

  private once<Request, Reply>(method: Method<Request, Reply>, request: Request): Promise<Reply> {
    const options = { deadline: Date.now() + DEADLINE_MS };
    return new Promise((resolve, reject) =>
      method.call(this.quiz, request, this.metadata, options, (error, reply) =>
        error ? reject(error) : resolve(reply!),
      ),
    );
  }
}

export function hasStatus(error: unknown, codes: grpc.status[]): error is grpc.ServiceError {
  return codes.includes((error as grpc.ServiceError).code);
}
