// One call site that meets four classes, and the properties behind them.
class Circle {
  constructor(radius) { this.radius = radius; }
  area() { return 3 * this.radius * this.radius; }
  grow() { this.radius = (this.radius + 1) & 63; }
}
class Rectangle {
  constructor(width, height) { this.width = width; this.height = height; }
  area() { return this.width * this.height; }
  grow() { this.width = (this.width + 1) & 63; }
}
class Square extends Rectangle {
  constructor(side) { super(side, side); }
}
class Triangle {
  constructor(base, height) { this.base = base; this.height = height; }
  area() { return (this.base * this.height) >> 1; }
  grow() { this.height = (this.height + 1) & 63; }
}
function main() {
  const shapes = [];
  for (let i = 0; i < 250; i++) shapes.push(new Circle(i), new Rectangle(i, 2), new Square(i), new Triangle(i, 3));
  let total = 0;
  for (let round = 0; round < 6000; round++) {
    for (let i = 0; i < shapes.length; i++) {
      shapes[i].grow();
      total = (total + shapes[i].area()) | 0;
    }
  }
  return total;
}
console.log(main());
