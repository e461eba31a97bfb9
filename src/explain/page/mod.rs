//! The explanation as one page that needs nothing else. The viewer reads the same JSON that
//! `--format json` prints.

use super::Explanation;

const SCRIPTS: [&str; 5] = [
    include_str!("model.js"),
    include_str!("source.js"),
    include_str!("panels.js"),
    include_str!("timeline.js"),
    include_str!("main.js"),
];

impl Explanation {
    /// One HTML file that works offline.
    pub fn to_page(&self) -> String {
        // With no `<` in it, no text of the program's can end the script element.
        let trace = self.to_json().replace('<', "\\u003c");
        let page = include_str!("page.html")
            .replace("/* style */", include_str!("style.css"))
            .replace("/* scripts */", &SCRIPTS.concat());
        page.replacen("/* trace */", &trace, 1)
    }
}
