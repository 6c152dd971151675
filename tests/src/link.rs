//! A TCP relay in front of one process, which can be told to misbehave.

use std::{
    io,
    net::SocketAddr,
    sync::{Arc, LazyLock, Mutex},
    time::Duration,
};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{
        TcpListener, TcpStream,
        tcp::{OwnedReadHalf, OwnedWriteHalf},
    },
    runtime::Runtime,
    sync::{mpsc, watch},
    task::AbortHandle,
    time::Instant,
};

/// Relays go on while their test's own thread is blocked.
static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap()
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Condition {
    Clear,
    /// Replies arrive this much later.
    Delayed(Duration),
    /// Requests arrive, and replies do not.
    Deaf,
    /// Connections are closed, and so are new ones.
    Cut,
}

/// Stops every link that shares it, just after some request has passed.
#[derive(Default)]
pub struct Tripwire(Mutex<Option<(String, usize)>>);

impl Tripwire {
    /// Lets this many requests that hold the word pass.
    pub fn arm(&self, word: &str, requests: usize) {
        *self.0.lock().unwrap() = Some((word.to_owned(), requests));
    }

    /// Says whether it had tripped.
    pub fn disarm(&self) -> bool {
        matches!(self.0.lock().unwrap().take(), Some((_, 0)))
    }

    pub fn is_tripped(&self) -> bool {
        matches!(*self.0.lock().unwrap(), Some((_, 0)))
    }

    fn admits(&self, request: &[u8]) -> bool {
        match &mut *self.0.lock().unwrap() {
            Some((_, 0)) => return false,
            Some((word, left)) if memchr::memmem::find(request, word.as_bytes()).is_some() => *left -= 1,
            _ => {}
        }
        true
    }
}

pub struct Link {
    /// Of the process behind it.
    pub name: &'static str,
    pub address: SocketAddr,
    condition: watch::Sender<Condition>,
    accepting: AbortHandle,
}

impl Link {
    /// `destination` is asked for each connection, so the process need not have started yet.
    pub fn open(
        name: &'static str,
        tripwire: Arc<Tripwire>,
        destination: impl Fn() -> Option<String> + Send + 'static,
    ) -> Self {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let (address, (condition, watched)) =
            (listener.local_addr().unwrap(), watch::channel(Condition::Clear));
        let accepting = RUNTIME.spawn(async move {
            let listener = TcpListener::from_std(listener).unwrap();
            while let Ok((caller, _)) = listener.accept().await {
                if let Some(destination) = destination() {
                    tokio::spawn(relay(caller, destination, watched.clone(), tripwire.clone()));
                }
            }
        });
        Self { name, address, condition, accepting: accepting.abort_handle() }
    }

    pub fn set(&self, condition: Condition) {
        self.condition.send_replace(condition);
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.accepting.abort();
    }
}

async fn relay(
    caller: TcpStream,
    destination: String,
    condition: watch::Receiver<Condition>,
    tripwire: Arc<Tripwire>,
) -> io::Result<()> {
    let callee = TcpStream::connect(destination).await?;
    caller.set_nodelay(true)?;
    callee.set_nodelay(true)?;
    let ((requests, to_caller), (replies, to_callee)) = (caller.into_split(), callee.into_split());
    let reply_delay = |_: &[u8]| match *condition.borrow() {
        _ if tripwire.is_tripped() => None,
        Condition::Clear => Some(Duration::ZERO),
        Condition::Delayed(delay) => Some(delay),
        Condition::Deaf | Condition::Cut => None,
    };
    let mut watched = condition.clone();
    let cut = async { drop(watched.wait_for(|condition| *condition == Condition::Cut).await) };
    tokio::select! {
        biased;
        () = cut => Ok(()),
        ended = carry(requests, to_callee, |request| tripwire.admits(request).then_some(Duration::ZERO)) => ended,
        ended = carry(replies, to_caller, reply_delay) => ended,
    }
}

/// Passes each piece on after its delay. One without a delay is swallowed, and the stream ends at the next
/// that has one, since no peer could read past the hole.
async fn carry(
    mut from: OwnedReadHalf,
    mut to: OwnedWriteHalf,
    delay_of: impl Fn(&[u8]) -> Option<Duration>,
) -> io::Result<()> {
    let (delayed, mut due) = mpsc::channel(1_024);
    let reading = async move {
        let (mut buffer, mut has_hole) = (vec![0; 64 << 10], false);
        while let length @ 1.. = from.read(&mut buffer).await? {
            match delay_of(&buffer[..length]) {
                None => has_hole = true,
                Some(_) if has_hole => break,
                Some(delay) => drop(delayed.send((Instant::now() + delay, buffer[..length].to_vec())).await),
            }
        }
        Ok(())
    };
    let writing = async {
        while let Some((time, piece)) = due.recv().await {
            if time > Instant::now() {
                tokio::time::sleep_until(time).await;
            }
            to.write_all(&piece).await?;
        }
        Ok(())
    };
    tokio::try_join!(reading, writing).map(drop)
}
