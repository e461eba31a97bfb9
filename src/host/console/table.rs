//! `console.table`: <https://nodejs.org/api/console.html#consoletabletabulardata-properties>

use indexmap::IndexMap;

use super::inspect::{InspectOptions, get_iterator_entries, inspect, measure_width};
use super::{get_inspect_options, print, print_values};
use crate::engine::builtins::{Map, Set, TypedArray};
use crate::engine::{Call, Completion, List, Object, Value, Vm};
use crate::host::agent::Stream;

/// A heading, and the cells below it. The last ones may be missing.
type Column = (String, Vec<String>);

pub fn table(vm: &mut Vm, call: Call<'_>) -> Completion<Value> {
    let chosen = match call.arg(1).filter_undefined() {
        Some(names) if names.as_object().is_some_and(|names| names.array_length().is_some()) => {
            Some(List::from_array_like(vm, names)?)
        }
        Some(_) => {
            return Err(vm.type_error("The \"properties\" argument must be an instance of Array"));
        }
        None => None,
    };
    let Some(data) = call.arg(0).as_object().filter(|data| !data.is_callable()) else {
        return print_values(vm, Stream::Out, "", &[call.arg(0)]);
    };
    let entries = (data.downcast::<Map>().map(|map| (map.entries(vm), true)))
        .or_else(|| data.downcast::<Set>().map(|set| (set.entries(vm), false)))
        .or_else(|| {
            get_iterator_entries(vm, data).map(|(_, entries, are_pairs)| (entries, are_pairs))
        });
    let columns = match entries {
        Some((entries, has_keys)) => create_collection_columns(vm, &entries, has_keys)?,
        None => create_property_columns(vm, data, chosen)?,
    };
    let text = draw(vm, &columns)?;
    print(vm, Stream::Out, text)
}

fn create_collection_columns(
    vm: &mut Vm,
    entries: &[(Value, Value)],
    has_keys: bool,
) -> Completion<Vec<Column>> {
    let [indices, keys, values] = [(); 3].map(|()| List::new(vm));
    for (index, &(key, value)) in entries.iter().enumerate() {
        indices.push(vm, Value::from(index));
        keys.push(vm, key);
        values.push(vm, value);
    }
    let mut columns = Vec::new();
    for (heading, items) in [("(iteration index)", indices), ("Key", keys), ("Values", values)] {
        if has_keys || heading != "Key" {
            let cells =
                items.into_iter().map(|item| format_cell(vm, item)).collect::<Completion<_>>()?;
            columns.push((heading.to_owned(), cells));
        }
    }
    Ok(columns)
}

fn create_property_columns(
    vm: &mut Vm,
    data: Object,
    chosen: Option<List>,
) -> Completion<Vec<Column>> {
    let mut indices = Vec::new();
    let mut columns = IndexMap::<String, Vec<String>, foldhash::fast::RandomState>::default();
    let mut primitives = Vec::new();
    let put = |column: &mut Vec<String>, row, text| {
        column.resize(row, String::new());
        column.push(text);
    };
    for (row, index) in data.get_enumerable_keys(vm)?.into_iter().enumerate() {
        vm.reserve(row * columns.len() * size_of::<String>())?;
        indices.push(index.to_string());
        let item = data.get(vm, index)?;
        let keys = match (chosen, item.as_object()) {
            (Some(names), _) => {
                let keys = List::new(vm);
                for name in names {
                    let key = name.to_property_key(vm)?;
                    keys.push(vm, key);
                }
                keys
            }
            (None, Some(item)) => item.get_enumerable_keys(vm)?,
            (None, None) => {
                put(&mut primitives, row, format_cell(vm, item)?);
                continue;
            }
        };
        for key in keys {
            let text = match item.as_object() {
                Some(item) if item.has_own_property(vm, key)? => {
                    item.get(vm, key).and_then(|value| format_cell(vm, value))?
                }
                _ => String::new(),
            };
            put(columns.entry(key.to_string()).or_default(), row, text);
        }
    }
    // As an object's keys are ordered: integers first.
    columns.sort_by_cached_key(|name, _| {
        name.parse::<u32>().ok().filter(|index| index.to_string() == *name).unwrap_or(u32::MAX)
    });
    let values = (!primitives.is_empty()).then(|| ("Values".to_owned(), primitives));
    Ok([("(index)".to_owned(), indices)].into_iter().chain(columns).chain(values).collect())
}

fn format_cell(vm: &mut Vm, value: Value) -> Completion<String> {
    let is_list = |object: Object| {
        object.array_length().is_some() || object.downcast::<TypedArray>().is_some()
    };
    let is_large = match value.as_object() {
        Some(object) if !is_list(object) && !object.is_callable() => {
            object.get_enumerable_keys(vm)?.len() > 2
        }
        _ => false,
    };
    let depth = if is_large { -1.0 } else { 0.0 };
    let options = InspectOptions {
        depth,
        max_items: 3,
        line_width: usize::MAX,
        ..get_inspect_options(vm, Stream::Out)
    };
    inspect(vm, value, options)
}

fn draw(vm: &mut Vm, columns: &[Column]) -> Completion<String> {
    let widest = |(heading, cells): &Column| {
        cells.iter().chain([heading]).map(|text| measure_width(text)).max().unwrap_or(0)
    };
    let widths: Vec<usize> = columns.iter().map(widest).collect();
    let rows = columns[0].1.len();
    vm.reserve(widths.iter().map(|width| width + 5).sum::<usize>().saturating_mul(rows + 12))?;

    let rule = |left, joint, right| {
        let dashes: Vec<String> = widths.iter().map(|width| "─".repeat(width + 2)).collect();
        format!("{left}{}{right}", dashes.join(joint))
    };
    let line = |row: Option<usize>| {
        let cells = columns.iter().zip(&widths).map(|((heading, cells), column_width)| {
            let text = row.map_or(Some(heading), |row| cells.get(row)).map_or("", String::as_str);
            format!("│ {text}{} ", " ".repeat(column_width - measure_width(text)))
        });
        cells.collect::<String>() + "│"
    };
    let mut lines = vec![rule("┌", "┬", "┐"), line(None), rule("├", "┼", "┤")];
    lines.extend((0..rows).map(|row| line(Some(row))));
    lines.push(rule("└", "┴", "┘"));
    Ok(lines.join("\n"))
}
