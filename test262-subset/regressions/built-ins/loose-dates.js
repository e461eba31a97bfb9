/*---
description: Date.parse takes the formats that V8 takes beyond the specification's.
---*/
const local = (...fields) => new Date(...fields).getTime();
assert.sameValue(Date.parse('March 4, 2020'), local(2020, 2, 4));
assert.sameValue(Date.parse('2020/3/4'), local(2020, 2, 4));
assert.sameValue(Date.parse('3/4/99 1:02 pm'), local(1999, 2, 4, 13, 2));
assert.sameValue(Date.parse('2020-03-04 10:00'), local(2020, 2, 4, 10));
assert.sameValue(Date.parse('4 Mar 2020 10:00:00 GMT+0530 (India)'), Date.UTC(2020, 2, 4, 4, 30));
assert.sameValue(Date.parse('Jan 1 2000 EST'), Date.UTC(2000, 0, 1, 5));
for (const text of ['', 'soon', '31/12/2020', 'July 4th, 2020', '2020-13-01']) {
  assert.sameValue(Date.parse(text), NaN, text);
}
