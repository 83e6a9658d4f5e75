//! Plain files on disk, whether or not git tracks them.

mod read;
mod search;
mod write;

pub(crate) use read::read_file;
pub use read::{Disk, have_same_bytes, refuse_link_out_of};
pub use search::Search;
pub(crate) use write::{
    copy_executable, write_executable, write_script_in_work_tree, write_unsynced,
};
pub use write::{
    create_folders, is_read_only, move_file, replace_in_work_tree, sync_folder, write_atomically,
    write_cache, write_in_work_tree,
};
