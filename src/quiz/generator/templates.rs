//! The pieces of code that random puzzles are made of.

use self::TemplateSet::*;
use crate::quiz::Level::{self, *};

pub struct Template {
    /// The easiest puzzle that may have it.
    pub level: Level,
    pub template_set: TemplateSet,
    pub code: &'static str,
}

/// Which programs a piece may be in, or which pieces a program may have.
#[derive(Clone, Copy, PartialEq)]
pub enum TemplateSet {
    Portable,
    Node,
    /// No person would set it as a puzzle.
    Fuzz,
    FuzzNode,
}

impl TemplateSet {
    pub fn includes(self, template: TemplateSet) -> bool {
        template == Portable || template == self || self == FuzzNode
    }

    pub fn has_node(self) -> bool {
        self.includes(Node)
    }
}

const fn create_template(level: Level, template_set: TemplateSet, code: &'static str) -> Template {
    Template { level, template_set, code }
}

#[rustfmt::skip]
pub const TEMPLATES: &[Template] = &[
    create_template(FirstSteps, Portable, "setTimeout(() => LOG, 0);"),
    create_template(FirstSteps, Portable, "setTimeout(() => LOG, 100);"),
    create_template(FirstSteps, Portable, "Promise.resolve().then(() => LOG);"),
    create_template(FirstSteps, Portable, "queueMicrotask(() => LOG);"),
    create_template(FirstSteps, Portable, "\
setTimeout(() => {
  BODY
}, 0);"),
    create_template(Easy, Portable, "\
Promise.resolve().then(() => {
  BODY
});"),
    create_template(Easy, Portable, "\
Promise.resolve()
  .then(() => LOG)
  .then(() => LOG);"),
    create_template(Easy, Portable, "\
new Promise((resolve) => {
  LOG;
  resolve();
}).then(() => LOG);"),
    create_template(Easy, Portable, "\
async function NAME() {
  LOG;
  await null;
  BODY
}
NAME();"),
    create_template(Medium, Portable, "\
Promise.resolve()
  .then(() => {
    BODY
  })
  .then(() => LOG)
  .then(() => LOG);"),
    create_template(Medium, Portable, "\
async function NAME() {
  LOG;
}
async function NAME2() {
  await NAME();
  BODY
}
NAME2().then(() => LOG);"),
    create_template(Medium, Portable, "\
const NOUN = new Promise((resolve) => {
  setTimeout(() => {
    resolve();
    LOG;
  }, 0);
});
NOUN.then(() => LOG);"),
    create_template(Medium, Portable, "\
Promise.reject(new Error('failed'))
  .then(() => LOG)
  .catch(() => LOG)
  .then(() => LOG);"),
    create_template(Medium, Portable, "\
(async () => {
  await Promise.resolve();
  LOG;
  await new Promise((resolve) => setTimeout(resolve, 0));
  LOG;
})();"),
    create_template(Medium, Portable, "\
const NOUN = Promise.resolve();
NOUN.then(() => LOG).then(() => LOG);
NOUN.then(() => LOG);"),
    create_template(Hard, Portable, "\
Promise.resolve()
  .then(() => {
    LOG;
    return Promise.resolve();
  })
  .then(() => LOG);"),
    create_template(Hard, Portable, "\
async function NAME() {
  BODY
  return Promise.resolve();
}
NAME().then(() => LOG);"),
    create_template(Hard, Portable, "\
Promise.resolve()
  .finally(() => LOG)
  .then(() => LOG);"),
    create_template(Hard, Portable, "Promise.all([Promise.resolve(), null]).then(() => LOG);"),
    create_template(Hard, Portable, "\
async function NAME() {
  try {
    await Promise.reject(new Error('failed'));
    LOG;
  } catch {
    LOG;
  } finally {
    await null;
    LOG;
  }
}
NAME();"),
    create_template(Hard, Portable, "new Promise((resolve) => resolve(Promise.resolve())).then(() => LOG);"),
    create_template(Hard, Portable, "\
Promise.race([
  new Promise((resolve) => setTimeout(resolve, 0)),
  Promise.resolve().then(() => LOG),
]).then(() => LOG);"),
    create_template(Vicious, Portable, "\
Promise.resolve({
  then(resolve) {
    resolve();
    BODY
  },
}).then(() => LOG);"),
    create_template(Vicious, Portable, "\
async function* NAME() {
  LOG;
  yield 'item';
  LOG;
}
(async () => {
  for await (const item of NAME()) LOG;
  LOG;
})();"),
    create_template(Vicious, Portable, "\
Promise.reject(new Error('failed'))
  .finally(async () => {
    await null;
    LOG;
  })
  .catch(() => LOG);"),
    create_template(Vicious, Portable, "\
Promise.any([
  Promise.reject(new Error('failed')),
  Promise.resolve().then(async () => LOG),
]).then(() => LOG);"),
    create_template(Vicious, Portable, "\
async function* NAME() {
  yield 1;
  LOG;
  return 2;
}
const NOUN = NAME();
NOUN.next().then(() => LOG);
NOUN.next().then(() => LOG);"),
    create_template(FirstSteps, Node, "process.nextTick(() => LOG);"),
    create_template(Easy, Node, "\
process.nextTick(() => {
  BODY
});"),
    create_template(Medium, Node, "setImmediate(() => LOG);"),
    create_template(Medium, Node, "\
setImmediate(() => {
  BODY
});"),
    create_template(Vicious, Fuzz, "\
async function* NAME() {
  try {
    yield 1;
    yield 2;
  } finally {
    await null;
    BODY
  }
}
(async () => {
  for await (const item of NAME()) break;
  BODY
})();"),
    create_template(Vicious, Fuzz, "\
async function* NAME() {
  yield Promise.resolve();
  BODY
}
async function* NAME2() {
  yield* NAME();
  yield* [1, Promise.resolve()];
}
(async () => {
  for await (const item of NAME2()) LOG;
})();"),
    create_template(Vicious, Fuzz, "\
async function* NAME() {
  try {
    yield 1;
  } catch {
    BODY
    yield 2;
  }
}
const NOUN = NAME();
NOUN.next().then(() => LOG);
NOUN.throw(1).then(() => LOG);
NOUN.return(Promise.resolve()).then(() => LOG);
NOUN.next().then(() => LOG);"),
    create_template(Vicious, Fuzz, "\
(async () => {
  for await (const item of [1, Promise.resolve()]) LOG;
  BODY
})();"),
    create_template(Vicious, Fuzz, "\
class NAME extends Promise {}
(async () => {
  await NAME.resolve().finally(() => LOG);
  BODY
})();
Promise.all([NAME.resolve()]).then(() => LOG);"),
    create_template(Vicious, Fuzz, "\
let NAME;
const NOUN = new Promise((resolve) => (NAME = resolve));
NOUN.then(() => {
  BODY
});
queueMicrotask(() => {
  NAME(Promise.resolve().then(() => LOG));
  BODY
});"),
    create_template(Vicious, Fuzz, "\
Promise.allSettled([
  (async () => {
    BODY
    throw 1;
  })(),
  { then: (resolve, reject) => queueMicrotask(reject) },
]).then(() => {
  BODY
});"),
    create_template(Vicious, Fuzz, "\
(async () => {
  try {
    return await { then() { LOG; throw 1; } };
  } catch {
    BODY
    return Promise.reject(2);
  } finally {
    await 0;
  }
})().then(null, () => LOG);"),
    create_template(Vicious, Fuzz, "\
const NOUN = setTimeout(() => LOG, 0);
Promise.resolve().then(() => {
  clearTimeout(NOUN);
  BODY
});"),
    create_template(Vicious, Fuzz, "\
const NOUN = Promise.resolve();
NOUN.then = function (...handlers) {
  LOG;
  return Promise.prototype.then.apply(this, handlers);
};
(async () => {
  await NOUN;
  BODY
  return NOUN;
})().then(() => LOG);"),
    create_template(Vicious, Fuzz, "\
(async () => {
  const [first = await 0] = [await Promise.race([1, 2]) && undefined];
  for (let turn = await first ?? 0; turn < 2; turn += await 1) LOG;
  BODY
})();"),
];
