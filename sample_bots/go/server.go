// Bot plays Solo Whist: it serves the arena's protocol, and puts each turn to strategy.go.
package main

//go:generate go run ./generate

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"net"
	"os"
	"runtime/debug"
	"strings"

	"google.golang.org/grpc"

	"bot/pb"
)

const (
	protocolVersion = 1
	maxNote         = 100
	maxError        = 500
)

// hooks are optional. Set any of them in an init function.
var hooks struct {
	// Start is called once, before the clock runs.
	Start func(*pb.HelloRequest)
	// Finished is told how each deal ended.
	Finished func(*pb.FinishedDeal)
	// These take many turns at once, as a neural network would, and return a move for each.
	BidBatch         func([]*Turn) []pb.Call
	ChooseTrumpBatch func([]*Turn) []pb.Suit
	PlayBatch        func([]*Turn) []pb.Card
}

type service struct {
	pb.UnimplementedBotServiceServer
	hello *pb.HelloRequest
}

func (s *service) Hello(_ context.Context, request *pb.HelloRequest) (*pb.HelloResponse, error) {
	s.hello = request
	if hooks.Start != nil {
		hooks.Start(request)
	}
	return &pb.HelloResponse{ProtocolVersion: protocolVersion, WantsReports: hooks.Finished != nil}, nil
}

func (s *service) Report(_ context.Context, request *pb.ReportRequest) (*pb.ReportResponse, error) {
	response := &pb.ReportResponse{}
	for _, deal := range request.GetDeals() {
		response.Error = cmp.Or(response.Error, attempt(func() { hooks.Finished(deal) }))
	}
	return response, nil
}

func (s *service) Bid(_ context.Context, request *pb.BidRequest) (*pb.BidResponse, error) {
	response := &pb.BidResponse{}
	for _, a := range answers(request, s.hello, bid, hooks.BidBatch) {
		response.Answers = append(response.Answers, &pb.BidAnswer{Call: a.move, Note: a.note, Error: a.err})
	}
	return response, nil
}

func (s *service) ChooseTrump(_ context.Context, request *pb.ChooseTrumpRequest) (*pb.ChooseTrumpResponse, error) {
	response := &pb.ChooseTrumpResponse{}
	for _, a := range answers(request, s.hello, chooseTrump, hooks.ChooseTrumpBatch) {
		response.Answers = append(response.Answers, &pb.ChooseTrumpAnswer{Trump: a.move, Note: a.note, Error: a.err})
	}
	return response, nil
}

func (s *service) Play(_ context.Context, request *pb.PlayRequest) (*pb.PlayResponse, error) {
	response := &pb.PlayResponse{}
	for _, a := range answers(request, s.hello, play, hooks.PlayBatch) {
		response.Answers = append(response.Answers, &pb.PlayAnswer{Card: a.move, Note: a.note, Error: a.err})
	}
	return response, nil
}

type batch interface {
	GetTurns() []*pb.Turn
	GetClock() *pb.Clock
}

type answer[Move any] struct {
	move      Move
	note, err string
}

func answers[Move any](
	request batch, hello *pb.HelloRequest, decide func(*Turn) Move, decideAll func([]*Turn) []Move,
) []answer[Move] {
	messages := request.GetTurns()
	all := make([]answer[Move], len(messages))
	share := request.GetClock().GetSecondsLeft() / float64(len(all))
	ask := func(first, end int) {
		turns := make([]*Turn, 0, end-first)
		for _, each := range messages[first:end] {
			turn := &Turn{Turn: each, Rules: hello.GetRules(), Parameters: hello.GetParameters(), SecondsLeft: share}
			turns = append(turns, turn)
		}
		var moves []Move
		if decideAll != nil {
			moves = decideAll(turns)
		} else {
			moves = []Move{decide(turns[0])}
		}
		for i, turn := range turns {
			all[first+i] = answer[Move]{move: moves[i], note: cut(turn.Note, maxNote)}
		}
	}
	if decideAll != nil && attempt(func() { ask(0, len(all)) }) == "" {
		return all
	}
	// Asked one at a time, only the bad turns fail.
	for i := range all {
		if err := attempt(func() { ask(i, i+1) }); err != "" {
			all[i] = answer[Move]{err: err}
		}
	}
	return all
}

// attempt recovers from a panic, and returns its text.
func attempt(work func()) (err string) {
	defer func() {
		if cause := recover(); cause != nil {
			err = cut(fmt.Sprint("panic: ", cause), maxError)
			log.Printf("%s\n%s", err, debug.Stack())
		}
	}()
	work()
	return ""
}

// cut keeps a reply within its limit on size. Going through runes also mends bad UTF-8, which protobuf refuses.
func cut(text string, most int) string {
	runes := []rune(text)
	return string(runes[:min(len(runes), most)])
}

func listen(address string) (net.Listener, error) {
	if path, ok := strings.CutPrefix(address, "unix:"); ok {
		return net.Listen("unix", path)
	}
	return net.Listen("tcp", address)
}

func main() {
	log.SetFlags(0)
	address := os.Getenv("ARENA_ADDRESS")
	if address == "" {
		log.Fatal("A bot is started by the referee, which sets ARENA_ADDRESS. Try: arena match FOLDER")
	}
	listener, err := listen(address)
	if err != nil {
		log.Fatal(err)
	}
	server := grpc.NewServer()
	pb.RegisterBotServiceServer(server, &service{})
	log.Fatal(server.Serve(listener))
}
