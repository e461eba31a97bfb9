//! `microtick quiz`

use std::io::{self, IsTerminal};
use std::time::Duration;

use clap::Args;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use rustyline::DefaultEditor;

use super::arguments::{Input, Settings};
use super::highlight::format_listing;
use super::launch::{LaunchOptions, create_random_seed, read_source, search_on_all_cores};
use super::terminal::{Terminal, read_line};
use super::{EXIT_FAILURE, get_exit_status, get_style};
use crate::explain::style::{BOLD, DIM, YELLOW};
use crate::{COURSE, HostKind, Lesson, Level, Outcome, Output, Question, Source, Stream, Topic};

const SEARCH_TIMEOUT: Duration = Duration::from_secs(5);
/// A seed that was drawn for the user is short enough to type again.
const SEEDS: u64 = 1_000_000;

#[derive(Args)]
pub struct Quiz {
    #[command(flatten)]
    pub input: Input,
    /// Mark this guess, such as 'a b c', and exit 1 if it is wrong
    #[arg(long, value_name = "LINES", allow_hyphen_values = true, conflicts_with = "print")]
    answer: Option<String>,
    /// Take only the course's puzzles on this
    #[arg(long, value_parser = create_topic_parser(), conflicts_with_all = ["file", "code", "random"])]
    topic: Option<Topic>,
    /// How hard the puzzles are, by name or from 1 to 5
    #[arg(long, value_parser = create_level_parser(), conflicts_with_all = ["file", "code"])]
    level: Option<Level>,
    /// Make a new puzzle; --seed repeats one, and --host node adds Node's queues
    #[arg(long, conflicts_with_all = ["file", "code"])]
    random: bool,
    /// Write the question and its key as Markdown
    #[arg(long)]
    print: bool,
}

fn create_topic_parser() -> impl TypedValueParser<Value = Topic> {
    let named = |name: String| Topic::ALL.into_iter().find(|topic| topic.name() == name);
    PossibleValuesParser::new(Topic::ALL.map(Topic::name))
        .try_map(move |name| named(name).ok_or("no such topic"))
}

fn create_level_parser() -> impl TypedValueParser<Value = Level> {
    let value = |level: Level| {
        PossibleValue::new(level.name()).alias(["1", "2", "3", "4", "5"][level as usize])
    };
    let named = move |name: String| {
        Level::ALL.into_iter().find(|&level| value(level).matches(&name, false))
    };
    PossibleValuesParser::new(Level::ALL.map(value))
        .try_map(move |name| named(name).ok_or("no such level"))
}

pub fn run(command: &Quiz, settings: Settings) -> Result<u8, String> {
    let (input, mut launch) = (&command.input, LaunchOptions::for_analysis(settings, "quiz")?);
    let mut session = QuizSession { terminal: Terminal::new(), editor: None };
    let is_unseen = command.answer.is_some() && launch.settings.seed.is_none();
    let status = if command.random && !is_unseen {
        let (level, host) =
            (command.level.unwrap_or(Level::Medium), launch.settings.scenario.parsed.host);
        let seed = launch.settings.seed.take().unwrap_or_else(|| create_random_seed() % SEEDS);
        let source = crate::random_puzzle(level, host.unwrap_or_default(), seed);
        let host_flag = host.filter(|&host| host != HostKind::default());
        let host_flag =
            host_flag.map(|host| format!(" --host {}", host.name())).unwrap_or_default();
        session.ask_question(
            command,
            &launch,
            source,
            &format!("A random puzzle (`--level {} --seed {seed}{host_flag}`)", level.name()),
        )
    } else if input.file.is_some() || input.code.is_some() {
        let source = read_source(input)?;
        let is_piped = input.code.is_none() && input.get_program_path().is_none();
        if is_piped && command.answer.is_none() && !command.print {
            return Err("the program came on standard input, so the guess needs --answer".into());
        }
        session.ask_question(command, &launch.for_source(&source, input), source, "Puzzle")
    } else if command.answer.is_some() {
        Err("--answer needs a file, or --random with --seed".into())
    } else {
        session.run_course(command, &launch)
    };
    session.terminal.flush();
    status
}

struct QuizSession {
    terminal: Terminal,
    editor: Option<DefaultEditor>,
}

impl QuizSession {
    fn ask_question(
        &mut self,
        command: &Quiz,
        launch: &LaunchOptions,
        source: Source,
        title: &str,
    ) -> Result<u8, String> {
        let question = create_question(launch, source);
        let found = &question.found;
        if !found.has_run() || matches!(found.outcome, Outcome::Stopped(_)) {
            found.problems.iter().for_each(|problem| self.terminal.report(problem.clone()));
            return Ok(get_exit_status(found.outcome));
        }
        if command.print {
            self.print_text(&question.to_markdown(title, None));
            return Ok(0);
        }
        self.show_question(&question, &title.replace('`', ""));
        let guess = command.answer.clone().or_else(|| self.read_guess(&question, true));
        let mark = question.mark(&guess.ok_or("no guess was given")?, get_style(&self.terminal));
        self.print_text(&mark.feedback);
        Ok(if mark.is_right { 0 } else { EXIT_FAILURE })
    }

    fn run_course(&mut self, command: &Quiz, launch: &LaunchOptions) -> Result<u8, String> {
        let host = launch.settings.scenario.parsed.host;
        let other_host = host
            .map(|host| if host.get_profile().has_document { Topic::Node } else { Topic::Browser });
        let is_selected = |lesson: &&Lesson| {
            Some(lesson.topic) != other_host
                && command.topic.is_none_or(|topic| topic == lesson.topic)
                && command.level.is_none_or(|level| level == lesson.level)
        };
        let lessons: Vec<_> = COURSE.iter().filter(is_selected).collect();
        if lessons.is_empty() {
            return Err("the course has no puzzle of that topic, level and host".into());
        }
        let style = get_style(&self.terminal);
        let mut marks = Vec::new();
        for (number, lesson) in (1..).zip(&lessons) {
            let question = create_question(launch, lesson.source());
            let kind = format!("{}, {}", lesson.topic.name(), lesson.level.name());
            if command.print {
                let title = format!("{number}. {} ({kind})", lesson.title);
                self.print_text(&(question.to_markdown(&title, Some(lesson.moral)) + "\n"));
                continue;
            }
            self.show_question(
                &question,
                &format!("{number} of {}: {} ({kind})", lessons.len(), lesson.title),
            );
            let Some(guess) = self.read_guess(&question, number == 1) else { break };
            let mark = question.mark(&guess, style);
            self.print_text(&format!("{}{}\n\n", mark.feedback, style.paint(YELLOW, lesson.moral)));
            marks.push((lesson.topic, mark.is_right));
            if number < lessons.len()
                && io::stdin().is_terminal()
                && self.read("Press Enter to go on. ").is_none()
            {
                break;
            }
        }
        if !command.print {
            self.print_score(&marks);
        }
        Ok(0)
    }

    fn print_score(&self, marks: &[(Topic, bool)]) {
        let score = format!(
            "Score: {} of {}.",
            marks.iter().filter(|(_, is_right)| *is_right).count(),
            marks.len()
        );
        self.print_text(&format!("\n{}\n", get_style(&self.terminal).paint(BOLD, &score)));
        let missed = |topic: &Topic| marks.iter().filter(|&&mark| mark == (*topic, false)).count();
        if let Some(weakest) =
            Topic::ALL.into_iter().filter(|topic| missed(topic) > 0).max_by_key(missed)
        {
            self.print_text(&format!(
                "To practise what you missed most: microtick quiz --topic {}\n",
                weakest.name()
            ));
        }
    }

    fn show_question(&self, question: &Question, title: &str) {
        let style = get_style(&self.terminal);
        let host = question.found.host.noun();
        let (title, code) =
            (style.paint(BOLD, title), format_listing(style, &question.source.text));
        self.print_text(&format!("{title}\n\n{code}\nWhat does this print in {host}?\n"));
    }

    /// `None` if the user has left.
    fn read_guess(&mut self, question: &Question, is_first: bool) -> Option<String> {
        if is_first {
            let hint = "Type the lines in a row, or one at a time with a blank line to end. Ctrl-D leaves.";
            self.print_text(&(get_style(&self.terminal).paint(DIM, hint) + "\n"));
        }
        let mut guess = self.read("> ")?;
        while question.awaits_more(&guess)
            && let Some(line) = self.read("… ").filter(|line| !line.trim().is_empty())
        {
            guess = guess + "\n" + &line;
        }
        Some(guess)
    }

    fn read(&mut self, prompt: &str) -> Option<String> {
        self.terminal.flush();
        if self.editor.is_none() {
            self.editor = DefaultEditor::new().ok();
        }
        read_line(self.editor.as_mut()?, prompt).ok()
    }

    fn print_text(&self, text: &str) {
        self.terminal.write(Stream::Out, text);
    }
}

fn create_question(launch: &LaunchOptions, source: Source) -> Question {
    Question::new(
        source,
        &launch.create_options_with_timeout(SEARCH_TIMEOUT),
        search_on_all_cores(),
    )
}
