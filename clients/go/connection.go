package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"
)

const (
	attempts     = 8
	firstPause   = 200 * time.Millisecond
	callDeadline = 30 * time.Second
)

// connect takes host:port, or https://host:port for TLS.
func connect(url, token string) (*grpc.ClientConn, error) {
	address, secure := strings.CutPrefix(url, "https://")
	transport := insecure.NewCredentials()
	if secure {
		transport = credentials.NewTLS(nil)
	}
	return grpc.NewClient(address, grpc.WithTransportCredentials(transport), grpc.WithPerRPCCredentials(bearer(token)))
}

type bearer string

func (token bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + string(token)}, nil
}

func (bearer) RequireTransportSecurity() bool { return false }

// call sends the same request again for as long as its failure may pass.
func call[Request, Reply any](
	method func(context.Context, Request, ...grpc.CallOption) (Reply, error), request Request,
) (Reply, error) {
	for attempt, pause := 1, firstPause; ; attempt, pause = attempt+1, 2*pause {
		ctx, cancel := context.WithTimeout(context.Background(), callDeadline)
		reply, err := method(ctx, request)
		cancel()
		if attempt == attempts || !mayPass(status.Code(err)) {
			return reply, err
		}
		fmt.Fprintln(os.Stderr, "Trying again:", status.Convert(err).Message())
		// The random part keeps a whole class from coming back at the same moment.
		time.Sleep(pause + rand.N(pause))
	}
}

func mayPass(code codes.Code) bool {
	switch code {
	case codes.Unavailable, codes.DeadlineExceeded, codes.ResourceExhausted, codes.Aborted, codes.Canceled:
		return true
	}
	return false
}
