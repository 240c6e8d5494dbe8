//! Who may go where there is no room to pass.

mod retreat;
pub(crate) mod right_of_way;
