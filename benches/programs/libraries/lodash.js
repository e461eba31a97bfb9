// Grouping, sorting, cloning, merging and comparing records.
// include: parts/data.js
// include: npm:lodash/lodash.js as _
const people = times(3000, person);
for (let round = 0; round < 4; round++) {
  const cities = _(people).filter('active').groupBy('address.city')
    .mapValues((group) => _.round(_.meanBy(group, 'score'), 2)).value();
  const sorted = _.orderBy(people, ['age', 'name'], ['desc', 'asc']);
  const copy = _.cloneDeep(people);
  const merged = copy.map((one, index) => _.merge({}, one, { address: { floor: index } }));
  const names = _.uniq(people.map(({ name }) => _.camelCase(name)));
  const tags = _.countBy(_.flatMap(people, 'tags'));
  const picked = merged.map((one) => _.pick(one, ['id', 'address.floor']));
  report(JSON.stringify([cities, sorted.slice(0, 50), _.isEqual(copy, people), names, tags, picked]));
}
