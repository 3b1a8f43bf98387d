use std::any::Any;
use std::collections::HashMap;
use std::error::Error;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Mutex;
use std::{env, process::ExitCode};

use tokio::net::{TcpListener, UnixListener};
use tokio_stream::wrappers::UnixListenerStream;
use tonic::transport::server::{Server, TcpIncoming};
use tonic::{Request, Response, Status};

use crate::pb::bot_service_server::{BotService, BotServiceServer};
use crate::{Call, Card, Suit, Turn, pb};

const PROTOCOL_VERSION: u32 = 1;
const MAX_ERROR: usize = 500;

/// How a bot decides. A panic is a fault in that one deal.
pub trait Strategy: Send {
    /// One of `turn.legal_calls()`.
    fn bid(&mut self, turn: &Turn) -> Call;
    /// One of `turn.legal_trumps()`.
    fn choose_trump(&mut self, turn: &Turn) -> Suit;
    /// One of `turn.legal_cards()`.
    fn play(&mut self, turn: &Turn) -> Card;

    /// Called once, before the clock runs.
    fn start(&mut self, _hello: &pb::HelloRequest) {}
    /// Whether `finished` is to be told how each deal ended.
    fn wants_reports(&self) -> bool {
        false
    }
    fn finished(&mut self, _deal: &pb::FinishedDeal) {}

    /// Override these three to take many turns at once, as a neural network would.
    fn bid_batch(&mut self, turns: &[Turn]) -> Vec<Call> {
        turns.iter().map(|turn| self.bid(turn)).collect()
    }
    fn choose_trump_batch(&mut self, turns: &[Turn]) -> Vec<Suit> {
        turns.iter().map(|turn| self.choose_trump(turn)).collect()
    }
    fn play_batch(&mut self, turns: &[Turn]) -> Vec<Card> {
        turns.iter().map(|turn| self.play(turn)).collect()
    }
}

/// Answers the referee until it ends the process.
pub fn serve(strategy: Box<dyn Strategy>) -> ExitCode {
    let Ok(address) = env::var("ARENA_ADDRESS") else {
        eprintln!("A bot is started by the referee, which sets ARENA_ADDRESS. Try: arena match FOLDER");
        return ExitCode::FAILURE;
    };
    let player = Player {
        strategy,
        rules: pb::Rules::default(),
        parameters: HashMap::new(),
    };
    if let Err(error) = listen(&address, Service(Mutex::new(player))) {
        eprintln!("Cannot serve on {address}: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

#[tokio::main(flavor = "current_thread")]
async fn listen(address: &str, service: Service) -> Result<(), Box<dyn Error>> {
    let (server, service) = (Server::builder(), BotServiceServer::new(service));
    if let Some(path) = address.strip_prefix("unix:") {
        let incoming = UnixListenerStream::new(UnixListener::bind(path)?);
        server.serve_with_incoming(service, incoming).await?;
    } else {
        let incoming = TcpIncoming::from(TcpListener::bind(address).await?).with_nodelay(Some(true));
        server.serve_with_incoming(service, incoming).await?;
    }
    Ok(())
}

struct Player {
    strategy: Box<dyn Strategy>,
    rules: pb::Rules,
    parameters: HashMap<String, String>,
}

struct Service(Mutex<Player>);

impl Service {
    /// `answer` makes a message from a move, a note and an error.
    fn answers<Move: Into<i32>, Answer>(
        &self,
        turns: &[pb::Turn],
        clock: Option<pb::Clock>,
        decide: fn(&mut dyn Strategy, &[Turn]) -> Vec<Move>,
        answer: fn(i32, String, String) -> Answer,
    ) -> Vec<Answer> {
        let player = &mut *self.0.lock().unwrap();
        let seconds_left = clock.unwrap_or_default().seconds_left / turns.len() as f64;
        let mut ask = |messages: &[pb::Turn]| {
            let turn_of = |message| Turn {
                message,
                note: Default::default(),
                rules: &player.rules,
                parameters: &player.parameters,
                seconds_left,
            };
            let turns: Vec<Turn> = messages.iter().map(turn_of).collect();
            attempt(|| {
                let moves = decide(player.strategy.as_mut(), &turns);
                assert_eq!(moves.len(), turns.len(), "a batch needs a move for each turn");
                let moved = |(choice, turn): (Move, &Turn)| answer(choice.into(), turn.note.take(), String::new());
                moves.into_iter().zip(&turns).map(moved).collect::<Vec<_>>()
            })
        };
        // Asked one at a time, only the bad turns fail.
        ask(turns).unwrap_or_else(|_| {
            let alone = |turn| ask(turn).unwrap_or_else(|error| vec![answer(0, String::new(), error)]);
            turns.chunks(1).flat_map(alone).collect()
        })
    }
}

fn attempt<Outcome>(work: impl FnOnce() -> Outcome) -> Result<Outcome, String> {
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|cause| describe(&*cause))
}

/// Cut short, since a reply has a limit on its size. The log has the rest.
fn describe(cause: &(dyn Any + Send)) -> String {
    let owned = cause.downcast_ref::<String>().map(String::as_str);
    let text = owned.or(cause.downcast_ref::<&str>().copied()).unwrap_or("see the log");
    "panic: ".chars().chain(text.chars()).take(MAX_ERROR).collect()
}

type Reply<Message> = Result<Response<Message>, Status>;

#[tonic::async_trait]
impl BotService for Service {
    async fn hello(&self, request: Request<pb::HelloRequest>) -> Reply<pb::HelloResponse> {
        let request = request.into_inner();
        let mut player = self.0.lock().unwrap();
        if attempt(|| player.strategy.start(&request)).is_err() {
            std::process::exit(1);
        }
        player.rules = request.rules.unwrap_or_default();
        player.parameters = request.parameters;
        Ok(Response::new(pb::HelloResponse {
            protocol_version: PROTOCOL_VERSION,
            wants_reports: player.strategy.wants_reports(),
        }))
    }

    async fn bid(&self, request: Request<pb::BidRequest>) -> Reply<pb::BidResponse> {
        let request = request.get_ref();
        let answers = self.answers(
            &request.turns,
            request.clock,
            |strategy, turns| strategy.bid_batch(turns),
            |call, note, error| pb::BidAnswer { call, note, error },
        );
        Ok(Response::new(pb::BidResponse { answers }))
    }

    async fn choose_trump(&self, request: Request<pb::ChooseTrumpRequest>) -> Reply<pb::ChooseTrumpResponse> {
        let request = request.get_ref();
        let answers = self.answers(
            &request.turns,
            request.clock,
            |strategy, turns| strategy.choose_trump_batch(turns),
            |trump, note, error| pb::ChooseTrumpAnswer { trump, note, error },
        );
        Ok(Response::new(pb::ChooseTrumpResponse { answers }))
    }

    async fn play(&self, request: Request<pb::PlayRequest>) -> Reply<pb::PlayResponse> {
        let request = request.get_ref();
        let answers = self.answers(
            &request.turns,
            request.clock,
            |strategy, turns| strategy.play_batch(turns),
            |card, note, error| pb::PlayAnswer { card, note, error },
        );
        Ok(Response::new(pb::PlayResponse { answers }))
    }

    async fn report(&self, request: Request<pb::ReportRequest>) -> Reply<pb::ReportResponse> {
        let strategy = &mut self.0.lock().unwrap().strategy;
        let errors = request
            .get_ref()
            .deals
            .iter()
            .filter_map(|deal| attempt(|| strategy.finished(deal)).err());
        let error = errors.reduce(|first, _| first).unwrap_or_default();
        Ok(Response::new(pb::ReportResponse { error }))
    }
}
