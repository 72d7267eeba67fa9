//! The affine maps that place text on a page.

pub(super) type Point = [f32; 2];

#[derive(Clone, Copy)]
pub(super) struct Matrix(pub(super) [f32; 6]);

impl Default for Matrix {
    fn default() -> Self {
        Self::shift([0.0, 0.0])
    }
}

impl Matrix {
    pub(super) fn shift([x, y]: Point) -> Self {
        Self([1.0, 0.0, 0.0, 1.0, x, y])
    }

    /// This map, and then `outer`.
    pub(super) fn then(self, outer: Self) -> Self {
        let [a, b, c, d, x, y] = self.0;
        let [a, b] = outer.turn([a, b]);
        let [c, d] = outer.turn([c, d]);
        let [x, y] = outer.map([x, y]);
        Self([a, b, c, d, x, y])
    }

    pub(super) fn map(self, point: Point) -> Point {
        let [x, y] = self.turn(point);
        [x + self.0[4], y + self.0[5]]
    }

    /// Maps a direction, which no shift moves.
    pub(super) fn turn(self, [x, y]: Point) -> Point {
        let [a, b, c, d, ..] = self.0;
        [a * x + c * y, b * x + d * y]
    }
}
