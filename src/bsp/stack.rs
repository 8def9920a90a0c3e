//! The nodes that a search has yet to visit.

/// The fast builder makes no deeper tree, so only a search of a classic tree can allocate.
pub(super) const INLINE_DEPTH: usize = 64;

pub(super) struct Stack<T> {
    top: [T; INLINE_DEPTH],
    top_len: usize,
    /// What lies under `top`.
    spilled: Vec<T>,
}

impl<T: Copy + Default> Stack<T> {
    #[inline]
    pub fn of(first: T) -> Self {
        let mut top = [T::default(); INLINE_DEPTH];
        top[0] = first;
        Self { top, top_len: 1, spilled: Vec::new() }
    }

    /// The CPU cannot predict whether a query reaches a plane's far side, so this does not branch on `is_wanted`.
    #[inline]
    pub fn push_if(&mut self, is_wanted: bool, item: T) {
        if self.top_len >= INLINE_DEPTH {
            self.spilled.extend(&self.top);
            self.top_len = 0;
        }
        self.top[self.top_len] = item;
        self.top_len += usize::from(is_wanted);
    }

    #[inline]
    pub fn pop(&mut self) -> Option<T> {
        let Some(last) = self.top_len.checked_sub(1) else { return self.spilled.pop() };
        self.top_len = last;
        Some(self.top[last])
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::testing::seeded(32))]

        #[test]
        fn stack_agrees_with_a_vector_past_its_inline_depth(actions in proptest::collection::vec(0..6u32, 600)) {
            let mut stack = Stack::of(0);
            let mut expected = vec![0];
            for (item, action) in actions.into_iter().enumerate() {
                if action == 0 {
                    prop_assert_eq!(stack.pop(), expected.pop());
                } else {
                    stack.push_if(action > 1, item);
                    expected.extend((action > 1).then_some(item));
                }
            }
            prop_assert!(expected.len() > 2 * INLINE_DEPTH);
            expected.reverse();
            prop_assert_eq!(std::iter::from_fn(|| stack.pop()).collect::<Vec<_>>(), expected);
        }
    }
}
