//! The LR automaton over LALRPOP's tables, with a way to try a token without consuming it.

use lalrpop_util::state_machine::{ParserAction, ParserDefinition, SimulatedReduce, SymbolTriple};

use crate::syntax::SyntaxError;
use crate::syntax::ast::Span;
use crate::syntax::lexer::Token;

pub trait Tables: ParserDefinition<Location = u32, Token = Token, Error = SyntaxError> {}

impl<T: ParserDefinition<Location = u32, Token = Token, Error = SyntaxError>> Tables for T {}

pub struct Automaton<T: Tables> {
    tables: T,
    states: Vec<T::StateIndex>,
    symbols: Vec<SymbolTriple<T>>,
    /// The states that `accepts` has pushed, above the part of `states` that it has not popped.
    overlay: Vec<T::StateIndex>,
}

impl<T: Tables> Automaton<T> {
    pub fn new(tables: T) -> Self {
        let mut states = Vec::with_capacity(64);
        states.push(tables.start_state());
        Automaton { tables, states, symbols: Vec::with_capacity(64), overlay: Vec::new() }
    }

    pub fn depth(&self) -> usize {
        self.states.len()
    }

    /// Whether `shift` would succeed. Runs no action.
    pub fn accepts(&mut self, token: Token) -> bool {
        let Some(terminal) = self.tables.token_to_index(&token) else { return false };
        let mut kept = self.states.len();
        let mut top = self.top();
        self.overlay.clear();
        loop {
            let action = self.tables.action(top, terminal);
            let Some(rule) = action.as_reduce() else { return action.is_shift() };
            let SimulatedReduce::Reduce { states_to_pop, nonterminal_produced } =
                self.tables.simulate_reduce(rule)
            else {
                return false;
            };
            let from_overlay = states_to_pop.min(self.overlay.len());
            self.overlay.truncate(self.overlay.len() - from_overlay);
            kept -= states_to_pop - from_overlay;
            let below = *self.overlay.last().unwrap_or(&self.states[kept - 1]);
            top = self.tables.goto(below, nonterminal_produced);
            self.overlay.push(top);
        }
    }

    /// Whether the innermost `(` that is still open in `text` follows a callee.
    pub fn is_in_call(&self, text: &str) -> bool {
        let is_paren = |&(start, _, end): &SymbolTriple<T>| {
            text.get(start as usize..end as usize) == Some("(")
        };
        let before_paren = self.symbols.iter().rposition(is_paren).map(|index| self.states[index]);
        let dot = self.tables.token_to_index(&Token::Dot);
        before_paren.zip(dot).is_some_and(|(state, dot)| self.tables.action(state, dot).is_shift())
    }

    /// Runs the reductions that the token calls for, and consumes it if it fits.
    pub fn shift(&mut self, token: Token, span: Span) -> bool {
        let Some(terminal) = self.tables.token_to_index(&token) else { return false };
        loop {
            let action = self.tables.action(self.top(), terminal);
            if let Some(state) = action.as_shift() {
                let symbol = self.tables.token_to_symbol(terminal, token);
                self.states.push(state);
                self.symbols.push((span.start, symbol, span.end));
                return true;
            }
            let Some(rule) = action.as_reduce() else { return false };
            self.tables.reduce(rule, Some(&span.start), &mut self.states, &mut self.symbols);
        }
    }

    /// The program, once the end of the text has been shifted.
    pub fn finish(mut self) -> T::Success {
        loop {
            let rule = self.tables.eof_action(self.top()).as_reduce();
            let rule = rule.expect("only reductions follow the end of the text");
            if let Some(Ok(program)) =
                self.tables.reduce(rule, None, &mut self.states, &mut self.symbols)
            {
                return program;
            }
        }
    }

    fn top(&self) -> T::StateIndex {
        self.states[self.states.len() - 1]
    }
}
