//! Loading a page: its scripts, and the events that end the load.
//!
//! <https://html.spec.whatwg.org/multipage/parsing.html#the-end>

use std::collections::VecDeque;

use super::dom::{self, Dom, Element, Node, PAGE_TRANSITION_EVENT, Parser, ReadyState};
use super::{
    dialogs, navigation, run_event_loop, run_task, run_tasks_before_load_step, storage, xhr,
};
use crate::engine::HeapSlot;
use crate::engine::{Completion, Gc, GcCell, List, Member, ModuleKind, Value, Vm, trace_fields};
use crate::event_loop::{Steps, Task};
use crate::host::agent::{Agent, SCRIPT_TASK, Stream};
use crate::host::web::events::{EVENT, Target};
use crate::host::web::{Event, after_callback, resolve_blob_url};
use crate::source::{SourceFormat, SourceText};
use crate::trace::{Cause, Site, TaskKind};

pub const GLOBALS: &[Member] = &[
    Member::group(dom::GLOBALS),
    Member::group(dialogs::GLOBALS),
    Member::group(navigation::GLOBALS),
    Member::group(storage::GLOBALS),
    xhr::XML_HTTP_REQUEST.global(),
];

/// Marks a `<script>` that must not start again.
pub(super) const STARTED: &str = "hasStarted";
/// Marks a `<script>` that the parser created, or whose `async` property has been assigned.
pub(super) const FORCE_ASYNC_CLEARED: &str = "isForceAsyncCleared";
/// On a script of `Page::ordered`, whether it is ready to run.
const READY: &str = "isReady";

const WINDOW_LOAD_EVENTS: [&str; 4] = ["readystatechange", "DOMContentLoaded", "load", "pageshow"];

static PREPARE_MODULE: Steps = Steps {
    kind: TaskKind::Engine,
    run: |vm, data| {
        Agent::from_vm(vm).event_loop.queue(Task { steps: &LOAD_SCRIPT, data, site: vm.site() });
        Ok(())
    },
    is_cancelled: |_| false,
};
static UNBLOCK: Steps = Steps {
    kind: TaskKind::Network,
    run: |vm, data| {
        let (script, has_run): (Node, Gc<HeapSlot<bool>>) =
            *data.as_cell().expect("made by `run_blocking_script`");
        has_run.set(true);
        execute(vm, Element(script))
    },
    is_cancelled: |_| false,
};
static LOAD_SCRIPT: Steps = Steps {
    kind: TaskKind::Network,
    run: |vm, script| {
        script.downcast().map_or(Ok(()), |script| on_script_loaded(vm, Element(script)))
    },
    is_cancelled: |_| false,
};

#[derive(Default)]
struct Page {
    /// The file that a script's `src` is relative to.
    name: GcCell<String>,
    inserted: GcCell<VecDeque<Node>>,
    /// They run once the markup has been parsed.
    deferred: GcCell<VecDeque<Node>>,
    /// Inserted with `async = false`, so each waits for those before it.
    ordered: GcCell<VecDeque<Node>>,
}

trace_fields!(Page { name, inserted, deferred, ordered });

/// Prepares the page around the script called `name`. With no markup, each `#id` that is to be
/// clicked is given a button.
pub fn set_up(vm: &mut Vm, name: &str, markup: Option<&str>, clicks: &[&str]) -> Completion<()> {
    let mut ids: Vec<&str> =
        clicks.iter().filter_map(|selector| selector.strip_prefix('#')).collect();
    ids.retain(|id| {
        id.chars().all(|character| character.is_alphanumeric() || "-_".contains(character))
    });
    let ids = indexmap::IndexSet::<_>::from_iter(ids);
    let body = markup.map_or_else(
        || ids.iter().map(|id| format!("<button id={id}></button>")).collect(),
        String::from,
    );
    vm.get_state::<Page>().name.replace(vm, name.into());
    if body.to_ascii_lowercase().contains("<script") {
        return parse(vm, &format!("<!DOCTYPE html><body>{body}"));
    }
    Dom::from_vm(vm).body_markup.replace(vm, body);
    Ok(())
}

/// Parses a page, running each script as a task of its own, and finishes loading it.
pub fn run_html(vm: &mut Vm, name: &str, text: &str) -> Completion<()> {
    vm.get_state::<Page>().name.replace(vm, name.into());
    parse(vm, text)?;
    finish_loading(vm)
}

/// Deviation: these tasks run at once, since in Chromium they nearly always beat a zero timer.
pub fn finish_loading(vm: &mut Vm) -> Completion<()> {
    let (dom, agent, window) = (Dom::from_vm(vm), Agent::from_vm(vm), vm.global_object());
    let is_watched = WINDOW_LOAD_EVENTS.iter().any(|kind| Target(window).has_listeners(vm, kind));
    if dom.ready_state.get() == ReadyState::Complete || dom.find_document().is_none() && !is_watched
    {
        dom.ready_state.set(ReadyState::Complete);
        return Ok(());
    }
    let (page, document) = (vm.get_state::<Page>(), dom::get_document(vm).object());
    let advance = |vm: &mut Vm, state| {
        dom.ready_state.set(state);
        Event::new(vm, &EVENT, "readystatechange").fire(vm, document)
    };
    // A step that has no listener needs no task, and has no race worth trying.
    let step = |vm: &mut Vm, kind, events: &[&str], fire: &dyn Fn(&mut Vm) -> Completion<bool>| {
        let has_listeners =
            |target| events.iter().any(|event| Target(target).has_listeners(vm, event));
        if !has_listeners(window) && !has_listeners(document) {
            return fire(vm).map(drop);
        }
        run_tasks_before_load_step(vm, &agent)?;
        run_task(vm, &agent, Cause { kind, site: Site::default() }, fire).map(drop)
    };
    step(vm, TaskKind::ReadyStateChange, &["readystatechange"], &|vm| {
        advance(vm, ReadyState::Interactive)
    })?;
    while let Some(script) = take_first(vm, &page.deferred) {
        run_tasks_before_load_step(vm, &agent)?;
        run_task(vm, &agent, SCRIPT_TASK, |vm| execute(vm, script))?;
    }
    step(vm, TaskKind::ContentLoaded, &["DOMContentLoaded"], &|vm| {
        Event::new(vm, &EVENT, "DOMContentLoaded").bubbling().fire(vm, document)
    })?;
    step(vm, TaskKind::Load, &["readystatechange", "load", "pageshow"], &|vm| {
        advance(vm, ReadyState::Complete)?;
        Event::new(vm, &EVENT, "load").fire(vm, window)?;
        Event::new(vm, &PAGE_TRANSITION_EVENT, "pageshow").bubbling().cancelable().fire(vm, window)
    })
}

pub(super) fn on_script_inserted(vm: &Vm, script: Element) {
    if script.0.get_extra(vm, STARTED).is_none() {
        vm.get_state::<Page>().inserted.borrow_mut(vm).push_back(script.0);
    }
}

/// <https://html.spec.whatwg.org/multipage/scripting.html#prepare-the-script-element>
pub(super) fn run_inserted_scripts(vm: &mut Vm) -> Completion<()> {
    let scripts = List::new(vm);
    vm.get_state::<Page>()
        .inserted
        .borrow_mut(vm)
        .drain(..)
        .for_each(|script| scripts.push(vm, Value::from(script)));
    for script in scripts.into_iter().filter_map(Value::downcast).map(Element) {
        let is_empty = !script.has_attribute(vm, "src") && script.0.text(vm)?.is_empty();
        if is_empty || !script.0.is_connected() || script.0.get_extra(vm, STARTED).is_some() {
            continue;
        }
        script.0.set_extra(vm, STARTED, true);
        match get_script_format(vm, script) {
            Some(SourceFormat::Script) if !script.has_attribute(vm, "src") => execute(vm, script)?,
            Some(_) => {
                if !is_async(vm, script) {
                    script.0.set_extra(vm, READY, false);
                    vm.get_state::<Page>().ordered.borrow_mut(vm).push_back(script.0);
                }
                load_later(vm, script);
            }
            None => {}
        }
    }
    Ok(())
}

/// <https://html.spec.whatwg.org/multipage/scripting.html#dom-script-async>
pub(super) fn is_async(vm: &Vm, script: Element) -> bool {
    script.has_attribute(vm, "async") || script.0.get_extra(vm, FORCE_ASYNC_CLEARED).is_none()
}

fn on_script_loaded(vm: &mut Vm, script: Element) -> Completion<()> {
    if script.0.get_extra(vm, READY).is_none() {
        return execute(vm, script);
    }
    script.0.set_extra(vm, READY, true);
    let page = vm.get_state::<Page>();
    loop {
        let is_ready = |node: &mut Node| node.get_extra(vm, READY).is_some_and(Value::to_boolean);
        let Some(next) = page.ordered.borrow_mut(vm).pop_front_if(is_ready) else { return Ok(()) };
        execute(vm, Element(next))?;
    }
}

fn take_first(vm: &Vm, scripts: &GcCell<VecDeque<Node>>) -> Option<Element> {
    scripts.borrow_mut(vm).pop_front().map(Element)
}

fn parse(vm: &mut Vm, markup: &str) -> Completion<()> {
    let (agent, parser) =
        (Agent::from_vm(vm), Parser::new(vm, Dom::from_vm(vm).create_empty_document(vm), markup));
    while let Some((script, line)) = parser.next_script(vm)? {
        script.0.set_extra(vm, "line", line);
        let is_external = script.has_attribute(vm, "src");
        match get_script_format(vm, script).filter(|_| script.0.is_connected()) {
            None => {}
            Some(format)
                if script.has_attribute(vm, "async")
                    && (is_external || matches!(format, SourceFormat::Module)) =>
            {
                load_later(vm, script)
            }
            Some(SourceFormat::Script) if !(is_external && script.has_attribute(vm, "defer")) => {
                // Observers are notified of what the parser added before the script runs.
                agent.driver.clean_up_after_callback(vm, &agent)?;
                run_blocking_script(vm, &agent, script)?;
            }
            Some(_) => vm.get_state::<Page>().deferred.borrow_mut(vm).push_back(script.0),
        }
    }
    agent.driver.clean_up_after_callback(vm, &agent)
}

/// `None` for a block of data.
fn get_script_format(vm: &Vm, script: Element) -> Option<SourceFormat> {
    match script.get_attribute(vm, "type").unwrap_or_default().trim().to_ascii_lowercase().as_str()
    {
        "module" => Some(SourceFormat::Module),
        _ if script.has_attribute(vm, "nomodule") => None,
        "" | "text/javascript" | "application/javascript" | "text/ecmascript" => {
            Some(SourceFormat::Script)
        }
        _ => None,
    }
}

/// A file can take any time to come. Chromium takes one task to prepare an inline module.
fn load_later(vm: &Vm, script: Element) {
    let event_loop = &Agent::from_vm(vm).event_loop;
    let task = |steps| Task { steps, data: script.0.into(), site: vm.site() };
    let Some(url) = script.get_attribute(vm, "src") else {
        event_loop.queue(task(&PREPARE_MODULE));
        return;
    };
    event_loop.record_url(event_loop.queue_any_time(task(&LOAD_SCRIPT)), || url.clone());
}

/// The event loop runs while the parser waits for a file.
fn run_blocking_script(vm: &mut Vm, agent: &Agent, script: Element) -> Completion<()> {
    let Some(url) = script.get_attribute(vm, "src") else {
        return run_task(vm, agent, SCRIPT_TASK, |vm| execute(vm, script)).map(drop);
    };
    let has_run = vm.new_cell(<HeapSlot<_>>::new(false));
    let data = Value::cell(vm.new_cell((script.0, has_run)));
    let id = agent.event_loop.queue_any_time(Task { steps: &UNBLOCK, data, site: vm.site() });
    agent.event_loop.record_url(id, || url.clone());
    run_event_loop(vm, agent, &|| has_run.get())
}

/// <https://html.spec.whatwg.org/multipage/scripting.html#execute-the-script-element>
fn execute(vm: &mut Vm, script: Element) -> Completion<()> {
    let (agent, dom, page) =
        (Agent::from_vm(vm), Dom::from_vm(vm), vm.get_state::<Page>().name.borrow(vm).clone());
    let Some(format) = get_script_format(vm, script) else { return Ok(()) };
    let source = script.get_attribute(vm, "src");
    let text = match source.as_deref().map(|source| read_script(vm, source)) {
        Some(Ok(loaded)) => loaded,
        Some(Err(problem)) => {
            agent.write_output(Stream::Error, &format!("Failed to load a script: {problem}\n"));
            return Event::new(vm, &EVENT, "error").fire(vm, script.0.object()).map(drop);
        }
        None => {
            let line = script.0.get_extra(vm, "line").and_then(Value::as_int).unwrap_or(1);
            let mut inline = SourceText::new(&page, script.0.text(vm)?.to_string().into());
            inline.positions.line_offset = line.max(1) as u32 - 1;
            inline
        }
    };
    let outer =
        dom.current_script.replace(matches!(format, SourceFormat::Script).then_some(script.0));
    let completion = super::run_script(vm, text, format);
    let outcome = after_callback(vm, completion);
    dom.current_script.set(outer);
    outcome?;
    source.map_or(Ok(()), |_| Event::new(vm, &EVENT, "load").fire(vm, script.0.object()).map(drop))
}

/// A script's name and text, from a blob or from a file that the program may read.
pub(super) fn read_script(vm: &Vm, source: &str) -> Result<SourceText, String> {
    let page = &vm.get_state::<Page>().name.borrow(vm).clone();
    if let Some(bytes) = resolve_blob_url(vm, source) {
        return Ok(SourceText::new(source, crate::source::decode(&bytes)));
    }
    let modules = &Agent::from_vm(vm).modules;
    let path = source.split(['?', '#']).next().unwrap_or(source);
    let is_bare = !path.contains(':') && !path.starts_with('/');
    let name = modules.resolve(&if is_bare { format!("./{path}") } else { path.into() }, page)?;
    modules.read(&name, ModuleKind::JavaScript)
}
