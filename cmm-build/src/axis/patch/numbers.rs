//! Hands out numbers, and hands the released ones out again.

#[derive(Clone)]
pub struct Numbers {
    end: u32,
    free: Vec<u32>,
}

impl Numbers {
    pub fn new(is_in_use: impl ExactSizeIterator<Item = bool>) -> Self {
        let end = is_in_use.len() as u32;
        Self { end, free: is_in_use.zip(0..).filter(|entry| !entry.0).map(|entry| entry.1).collect() }
    }

    pub fn in_use(&self) -> usize {
        self.end as usize - self.free.len()
    }

    pub fn take(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.end += 1;
            self.end - 1
        })
    }

    pub fn release(&mut self, number: u32) {
        self.free.push(number);
    }
}
