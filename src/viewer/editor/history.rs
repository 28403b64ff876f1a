//! The text being edited, the world that it describes, and the undo and redo stacks.

use std::sync::Arc;

use rayster_core::diagnostic::Error;
use rayster_world::assets::Assets;
use rayster_world::format::Document;
use rayster_world::{LoadOptions, World};

use crate::viewer::selection::Selection;

/// A replacement of one byte range, and the selection to restore with it.
struct TextPatch {
    /// The lengths in bytes of the common prefix and the common suffix.
    shared: [usize; 2],
    middle: String,
    selection: Option<Selection>,
}

impl TextPatch {
    fn between(from: &str, to: &str, selection: Option<Selection>) -> Self {
        let start = to.floor_char_boundary(from.bytes().zip(to.bytes()).take_while(|(a, b)| a == b).count());
        let end =
            from[start..].bytes().rev().zip(to[start..].bytes().rev()).take_while(|(a, b)| a == b).count();
        let middle = &to[start..to.ceil_char_boundary(to.len() - end)];
        Self { shared: [start, to.len() - start - middle.len()], middle: middle.into(), selection }
    }

    fn apply(&self, from: &str) -> String {
        [&from[..self.shared[0]], &self.middle, &from[from.len() - self.shared[1]..]].concat()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Back,
    Forward,
}

/// The current text and its history. The text always loads without errors.
pub struct EditHistory {
    text: String,
    pub world: Arc<World>,
    pub options: LoadOptions,
    /// The undo and redo stacks, indexed by [`Direction`].
    stacks: [Vec<TextPatch>; 2],
}

impl EditHistory {
    pub fn new(text: String, world: Arc<World>, options: LoadOptions) -> Self {
        Self { text, world, options, stacks: Default::default() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    fn build(&self, text: &str, known: &Assets) -> Result<Arc<World>, Error> {
        let document = Document::parse(self.world.document().path(), text.to_owned())?;
        World::reusing(known, document, &self.options, &mut Vec::new()).map(Arc::new)
    }

    /// Replaces the text, as a new undo step or merged into the last one. Undoing it restores `selection`.
    pub fn replace(
        &mut self,
        text: String,
        known: &Assets,
        selection: Option<Selection>,
        merge_with_last: bool,
    ) -> Result<(), Error> {
        self.world = self.build(&text, known)?;
        self.record(text, selection, merge_with_last);
        Ok(())
    }

    /// Like [`Self::replace`] for the user's own edit, which is also refused if it adds a fault that loading repairs.
    pub fn edit(
        &mut self,
        text: String,
        selection: Option<Selection>,
        merge_with_last: bool,
    ) -> Result<(), Error> {
        let world = self.build(&text, self.world.assets())?;
        if let Some(fault) = world.description().fault_added_since(self.world.description()) {
            return Err(Error::new(fault));
        }
        self.world = world;
        self.record(text, selection, merge_with_last);
        Ok(())
    }

    fn record(&mut self, text: String, selection: Option<Selection>, merge_with_last: bool) {
        if text != self.text {
            let [back, forward] = &mut self.stacks;
            let earlier = back.pop_if(|_| merge_with_last).map(|patch| patch.apply(&self.text));
            back.push(TextPatch::between(&text, earlier.as_ref().unwrap_or(&self.text), selection));
            forward.clear();
            self.text = text;
        }
    }

    /// Undoes or redoes one step, and exchanges the selection for the one that went with it. False if there is none.
    pub fn step(&mut self, direction: Direction, selection: &mut Option<Selection>) -> Result<bool, Error> {
        let Some(patch) = self.stacks[direction as usize].last() else { return Ok(false) };
        let text = patch.apply(&self.text);
        let selected = patch.selection;
        self.world = self.build(&text, self.world.assets())?;
        self.stacks[direction as usize].pop();
        self.stacks[1 - direction as usize].push(TextPatch::between(
            &text,
            &self.text,
            std::mem::replace(selection, selected),
        ));
        self.text = text;
        Ok(true)
    }
}
