// Persistent maps, lists and sets, and lazy sequences over them.
// include: parts/data.js
// include: npm:immutable/dist/immutable.js as Immutable
for (let round = 0; round < 5; round++) {
  let counts = Immutable.Map();
  for (let turn = 0; turn < 12000; turn++) counts = counts.update(pick(WORDS), 0, (count) => count + 1);
  let people = Immutable.fromJS(times(1500, person));
  for (let index = 0; index < people.size; index++) people = people.setIn([index, 'address', 'floor'], index);
  const cities = people.groupBy((one) => one.getIn(['address', 'city'])).map((group) => group.size);
  const tags = Immutable.Set(people.flatMap((one) => one.get('tags'))).sort();
  const top = [...counts.entrySeq().sortBy(([word, count]) => `${count} ${word}`).takeLast(50)];
  report(JSON.stringify([cities, tags, top, people.sortBy((one) => one.get('score')).toJS()]));
}
