//! Who may go where there is no room to pass.

mod branches;
mod retreat;
pub(crate) mod right_of_way;
