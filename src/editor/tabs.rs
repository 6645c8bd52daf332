//! The files open in one pane.

pub struct Tabs<T> {
    pub open: Vec<T>,
    pub current: Option<T>,
}

impl<T> Default for Tabs<T> {
    fn default() -> Self {
        Self { open: Vec::new(), current: None }
    }
}

impl<T: Clone + PartialEq> Tabs<T> {
    pub fn open(&mut self, file: &T) {
        if !self.open.contains(file) {
            self.open.push(file.clone());
        }
        self.current = Some(file.clone());
    }

    pub fn rename(&mut self, old: &T, new: Option<T>) {
        let Some(new) = new else { return self.close(old) };
        let files = self.open.iter_mut().chain(&mut self.current);
        for file in files.filter(|file| *file == old) {
            file.clone_from(&new);
        }
    }

    pub fn close(&mut self, file: &T) {
        self.open.retain(|open| open != file);
        if self.current.as_ref() == Some(file) {
            self.current = self.open.last().cloned();
        }
    }

    /// Closes the current tab, or shows the next.
    pub fn leave_current(&mut self, closes: bool) {
        let Some(now) = self.open.iter().position(|file| Some(file) == self.current.as_ref())
        else {
            return;
        };
        if closes {
            self.close(&self.open[now].clone())
        } else {
            self.current = Some(self.open[(now + 1) % self.open.len()].clone())
        }
    }
}
