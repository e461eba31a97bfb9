// A long switch over strings compares contents, takes the first of equal cases and falls through.
function kind(value) {
  let seen = '';
  switch (value) {
    case 'one': seen += 1;
    case '2': seen += 2; break;
    default: seen += 'other';
    case '': seen += 'empty'; break;
    case 'é': case 'one': case 'a name that is long enough to be a rope': seen += 4; break;
    case '€': seen += 5;
  }
  return seen;
}
const [wide, start] = ['€oneé', 'a name that is long '];
const values = ['one', wide.slice(1, 4), '2', 2, '', wide[4], wide[0], start + 'enough to be a rope', Object('one'), null];
console.log(values.map(kind).join());
