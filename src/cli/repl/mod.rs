//! The REPL. Input is read on a thread of its own, so the event loop keeps running at the prompt.

mod commands;
mod editor;
mod history;
mod piped;
mod screen;

use std::cell::OnceCell;
use std::io::{self, IsTerminal};
use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, Thread};

use screen::Screen;

use super::{EXIT_UNSUPPORTED, get_exit_status, interrupt};
use crate::runtime::Repl;
use crate::{Options, Outcome, Output, Source, StopReason, Stream};

const GREETING: &str = concat!(
    "microtick ",
    env!("CARGO_PKG_VERSION"),
    ". Type .help for the commands; Ctrl-D leaves.\n"
);

/// What has come from the user.
enum Event {
    /// A pipe may bring many at once, and the loop does not run between them.
    Entries(Vec<String>),
    /// Asks how the text before the cursor could go on.
    Complete(String, Sender<(usize, Vec<String>)>),
    Leave,
}

/// The reading thread's end of the line to the session.
struct EventSender {
    events: Sender<Event>,
    session_thread: Thread,
}

struct Shell {
    repl: Repl,
    options: Options,
    screen: Rc<Screen>,
    events: Receiver<Event>,
    entry_count: u64,
    /// The entries that have run without an error, for `.save`.
    transcript: String,
    /// What each `.save` wrote.
    saved_transcripts: Vec<String>,
}

pub fn run(options: Options) -> Result<u8, String> {
    // Installs the handler before the editor first borrows the signal.
    interrupt::take();
    let (sender, events) = mpsc::channel();
    let sender = EventSender { events: sender, session_thread: thread::current() };
    let (screen, prompts) = if io::stdin().is_terminal() {
        let (screen, prompts) = editor::start(sender)
            .map_err(|error| format!("cannot start the line editor: {error}"))?;
        screen.write(Stream::Out, GREETING);
        (Rc::new(screen), Some(prompts))
    } else {
        thread::spawn(move || piped::read(&sender));
        (Rc::new(Screen::plain()), None)
    };
    let repl = Repl::new(options.clone(), screen.clone());
    let mut shell = Shell {
        repl,
        options,
        screen,
        events,
        entry_count: 0,
        transcript: String::new(),
        saved_transcripts: Vec::new(),
    };
    let status = shell.serve(prompts.as_ref());
    shell.screen.flush();
    Ok(status.break_value().unwrap_or(0))
}

/// Whether more lines belong to this entry, as the parser judges.
fn needs_more_input(entry: &str) -> bool {
    match commands::split(entry) {
        Some((name, code)) => name == "explain" && crate::is_incomplete(code),
        None => crate::is_incomplete(entry),
    }
}

impl EventSender {
    fn send(&self, event: Event) {
        _ = self.events.send(event);
        self.session_thread.unpark();
    }
}

impl Shell {
    /// `prompts` asks the line editor for an entry. Breaks with an exit status.
    fn serve(&mut self, prompts: Option<&Sender<()>>) -> ControlFlow<u8> {
        loop {
            self.screen.flush();
            self.screen.set_at_prompt(true);
            _ = prompts.map(|prompts| prompts.send(()));
            let entries = self.next_entries();
            self.screen.set_at_prompt(false);
            let Some(entries) = entries? else { break };
            for entry in entries.iter().filter(|entry| !entry.trim().is_empty()) {
                match commands::split(entry) {
                    Some((name, argument)) => self.run_command(name, argument)?,
                    None => self.evaluate_typed(entry)?,
                }
            }
        }
        if prompts.is_none() && !self.repl.is_paused {
            let outcome = self.repl.session.run_until(&|| false);
            self.check_exit(outcome)?;
        }
        ControlFlow::Continue(())
    }

    /// Runs the event loop until the user has entered something. `None` if they have left.
    fn next_entries(&mut self) -> ControlFlow<u8, Option<Vec<String>>> {
        loop {
            let received = OnceCell::new();
            let has_event = || {
                received.get().is_some()
                    || self.events.try_recv().is_ok_and(|event| received.set(event).is_ok())
            };
            while !self.repl.is_paused && !has_event() {
                let outcome = self.repl.session.run_until(&has_event);
                self.check_exit(outcome)?;
                if !matches!(
                    outcome,
                    Outcome::Stopped(StopReason::Interrupt | StopReason::Unsupported)
                ) {
                    break;
                }
            }
            let event =
                received.into_inner().or_else(|| self.repl.idle(|| self.events.recv().ok()));
            interrupt::take();
            match event {
                Some(Event::Complete(text, reply)) => _ = reply.send(self.repl.complete(&text)),
                Some(Event::Entries(entries)) => return ControlFlow::Continue(Some(entries)),
                Some(Event::Leave) | None => return ControlFlow::Continue(None),
            }
        }
    }

    fn evaluate_typed(&mut self, entry: &str) -> ControlFlow<u8> {
        self.entry_count += 1;
        self.evaluate(&Source::new(&format!("REPL{}", self.entry_count), entry))
    }

    fn evaluate(&mut self, entry: &Source) -> ControlFlow<u8> {
        let outcome = self.repl.evaluate(entry);
        if outcome == Outcome::Done {
            let text = entry.entry_text();
            // In a file, such a line would carry on from the one before it.
            let joins = !self.transcript.is_empty()
                && text.trim_start().starts_with(['(', '[', '`', '/', '+', '-']);
            self.transcript.extend([if joins { ";" } else { "" }, text.trim_end(), "\n"]);
        }
        self.check_exit(outcome)
    }

    fn check_exit(&self, outcome: Outcome) -> ControlFlow<u8> {
        if self.repl.session.has_exited() {
            ControlFlow::Break(get_exit_status(outcome))
        } else if self.screen.has_reported_unsupported.get() && !io::stdin().is_terminal() {
            // Later entries could depend on the result, and no user is there to judge.
            ControlFlow::Break(EXIT_UNSUPPORTED)
        } else {
            ControlFlow::Continue(())
        }
    }
}
