//! Reads `subset.yml` and `known-failures.yml`.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use yaml_rust2::{Yaml, YamlLoader};

pub struct Subset {
    directories: Vec<String>,
    excluded_directories: Vec<String>,
    excluded_features: Vec<String>,
    /// The reason for each, by name.
    known_failures: HashMap<String, String>,
}

impl Subset {
    pub fn read(directory: &Path) -> Self {
        let read = |name| {
            parse_yaml(
                &fs::read_to_string(directory.join(name)).expect("the subset's files can be read"),
            )
        };
        let (definition, failures) = (read("subset.yml"), read("known-failures.yml"));
        let mut known_failures = HashMap::new();
        for group in failures {
            let reason = group["reason"].as_str().expect("each known failure has a reason");
            known_failures.extend(
                strings(&group["tests"]).into_iter().map(|name| (name, reason.trim().to_owned())),
            );
        }
        Subset {
            directories: strings(&definition["directories"]),
            excluded_directories: strings(&definition["excluded-directories"]),
            excluded_features: strings(&definition["excluded-features"]),
            known_failures,
        }
    }

    pub fn directories(&self) -> impl Iterator<Item = &str> {
        self.directories.iter().map(String::as_str)
    }

    pub fn has_path(&self, name: &str) -> bool {
        !name
            .split('/')
            .any(|part| self.excluded_directories.iter().any(|directory| directory == part))
    }

    pub fn has_features(&self, features: &[String]) -> bool {
        !features.iter().any(|feature| self.excluded_features.contains(feature))
    }

    pub fn known_failure(&self, name: &str) -> Option<&str> {
        self.known_failures.get(name).map(String::as_str)
    }
}

pub fn parse_yaml(text: &str) -> Yaml {
    YamlLoader::load_from_str(text).expect("valid YAML").pop().unwrap_or(Yaml::Null)
}

/// The items of a list, or none if it is missing.
pub fn strings(list: &Yaml) -> Vec<String> {
    list.as_vec().into_iter().flatten().filter_map(Yaml::as_str).map(str::to_owned).collect()
}
