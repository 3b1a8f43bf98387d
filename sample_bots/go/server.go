// Bot plays Solo Whist: it serves the arena's protocol, and puts each turn to strategy.go.
package main

//go:generate go run ./generate

import (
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

type service struct {
	pb.UnimplementedBotServiceServer
	hello *pb.HelloRequest
}

func (s *service) Hello(_ context.Context, request *pb.HelloRequest) (*pb.HelloResponse, error) {
	s.hello = request
	return &pb.HelloResponse{ProtocolVersion: protocolVersion}, nil
}

func (s *service) Bid(_ context.Context, request *pb.BidRequest) (*pb.BidResponse, error) {
	response := &pb.BidResponse{}
	for _, a := range answers(request, s.hello, bid) {
		response.Answers = append(response.Answers, &pb.BidAnswer{Call: a.move, Note: a.note, Error: a.err})
	}
	return response, nil
}

func (s *service) ChooseTrump(_ context.Context, request *pb.ChooseTrumpRequest) (*pb.ChooseTrumpResponse, error) {
	response := &pb.ChooseTrumpResponse{}
	for _, a := range answers(request, s.hello, chooseTrump) {
		response.Answers = append(response.Answers, &pb.ChooseTrumpAnswer{Trump: a.move, Note: a.note, Error: a.err})
	}
	return response, nil
}

func (s *service) Play(_ context.Context, request *pb.PlayRequest) (*pb.PlayResponse, error) {
	response := &pb.PlayResponse{}
	for _, a := range answers(request, s.hello, play) {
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

func answers[Move any](request batch, hello *pb.HelloRequest, decide func(*Turn) Move) []answer[Move] {
	all := make([]answer[Move], len(request.GetTurns()))
	share := request.GetClock().GetSecondsLeft() / float64(len(all))
	for i, message := range request.GetTurns() {
		turn := &Turn{Turn: message, Rules: hello.GetRules(), Parameters: hello.GetParameters(), SecondsLeft: share}
		all[i] = ask(turn, decide)
	}
	return all
}

// ask recovers from a panic, so that it costs one deal and not the whole batch.
func ask[Move any](turn *Turn, decide func(*Turn) Move) (a answer[Move]) {
	defer func() {
		if cause := recover(); cause != nil {
			a.err = cut(fmt.Sprint("panic: ", cause), maxError)
			log.Printf("%s\n%s", a.err, debug.Stack())
		}
	}()
	a.move = decide(turn)
	a.note = cut(turn.Note, maxNote)
	return a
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
