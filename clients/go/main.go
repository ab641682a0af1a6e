// A learner's quiz in the terminal. It reads one answer a line, and needs NEXTQ_TOKEN.
package main

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"strings"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	pb "nextq/gen/nextq/v1"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", status.Convert(err).Message())
		os.Exit(1)
	}
}

func run() error {
	token := os.Getenv("NEXTQ_TOKEN")
	if token == "" {
		return errors.New("set NEXTQ_TOKEN to a learner token, from `nextq learner token`")
	}
	connection, err := connect(cmp.Or(os.Getenv("NEXTQ_URL"), "127.0.0.1:7470"), token)
	if err != nil {
		return err
	}
	defer connection.Close()
	return converse(pb.NewQuizServiceClient(connection), bufio.NewReader(os.Stdin))
}

func converse(quiz pb.QuizServiceClient, input *bufio.Reader) error {
	step, err := currentStep(quiz)
	for err == nil {
		show(step)
		line := readAnswer(input, step)
		if line == "" {
			fmt.Printf("Mark: %.0f%%\n", 100*step.Progress.Mark)
			return nil
		}
		step, err = submit(quiz, step.GetQuestion().Turn, strings.TrimSpace(line))
		switch status.Code(err) {
		case codes.InvalidArgument, codes.FailedPrecondition:
			// The answer is empty or too long, or another device answered first. Nothing was saved.
			fmt.Println("Refused:", status.Convert(err).Message())
			step, err = currentStep(quiz)
		}
	}
	return err
}

// readAnswer gives "" at the end of the quiz, and at the end of the input.
func readAnswer(input *bufio.Reader, step *pb.Step) string {
	if step.GetQuestion() == nil {
		return ""
	}
	line, _ := input.ReadString('\n')
	return line
}

// currentStep starts the quiz, or resumes it. The token says who the learner is.
func currentStep(quiz pb.QuizServiceClient) (*pb.Step, error) {
	reply, err := call(quiz.GetCurrentQuestion, &pb.GetCurrentQuestionRequest{})
	return reply.GetNext(), err
}

func submit(quiz pb.QuizServiceClient, turn int32, answer string) (*pb.Step, error) {
	// The id is made once, outside the retries, so the answer counts once however often it is sent.
	request := &pb.SubmitAnswerRequest{RequestId: newRequestID(), Turn: turn, Answer: answer}
	reply, err := call(quiz.SubmitAnswer, request)
	if err != nil {
		return nil, err
	}
	fmt.Println(reply.Result.Grade.Verdict, reply.Result.Reference)
	return reply.Next, nil
}

func show(step *pb.Step) {
	for _, skipped := range step.Skipped {
		fmt.Printf("Skipped: %s You said: %s\n", skipped.Text, skipped.Evidence)
	}
	question := step.GetQuestion()
	if question == nil {
		fmt.Println("The quiz is finished.")
		return
	}
	fmt.Printf("%d. %s\n", question.Turn, question.Text)
	for index, choice := range question.Choices {
		fmt.Printf("   %c) %s\n", 'A'+index, choice)
	}
}

func newRequestID() string {
	id := make([]byte, 16)
	rand.Read(id)
	return hex.EncodeToString(id)
}
