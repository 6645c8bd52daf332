//! Everything that a pane, a control or a dialog may ask for. Requests wait on one queue, and
//! `dispatch` serves them in order as soon as the pane that made them has been drawn.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui::Pos2;

use super::command::{Command, FileAction, Tool};
use super::gestures::TreeChange;
use super::pane::Pane;
use super::workspace::Leftover;
use crate::NodeInfo;
use crate::debug::{Breakpoints, Figure, Trigger, Watched};
use crate::explore::sweep::Report;
use crate::explore::{Input, NodePath, Run};
use crate::nav::motion::Overlay;
use crate::project::renaming::Renaming;
use crate::project::{Content, Contents};
use crate::project::{place_in_yarn, title_of_outline};
use crate::scene::{SceneEdit, Thing};
use crate::tree::{Edit, FileId, FileKind, Node, Orphan, Spot};

/// The widget that is being typed in or dragged. The edits of one gesture make one undo step.
pub type Gesture = Option<u64>;

pub enum Request {
    Run(Command),
    Ask(DialogRequest),
    AfterSaving(AfterSaving),
    CreateProject(Contents),

    Open(FileId),
    /// Opens a file at a line, or with a node selected and in view.
    Reveal {
        file: FileId,
        line: Option<u32>,
        node: Option<String>,
    },
    /// As `Reveal`, for a node in one use of its tree.
    RevealUse(Arc<NodeInfo>),
    /// Opens the node of Yarn with this title. If there is none, it is made, with a first line for this speaker.
    OpenConversation {
        title: String,
        speaker: String,
    },
    /// Opens a subtree at this node. Like the next, its path leads from the tree in view.
    StepInto(NodePath),
    /// Opens this subtree node in place, or shuts it.
    ToggleSubtree(NodePath),
    Close(FileId),
    /// Makes this the kind of document that Undo and the inspector are about.
    Activate(FileKind),
    ActOnFile(FileAction, FileId),
    /// Settles a file that was changed elsewhere while it had edits.
    Keep(KeptVersion, FileId),
    /// Makes a built-in script the project's own.
    CopyIntoProject(FileId),
    /// A name was changed in the inspector. The edit, if there is one, renames it in the scene in view alone.
    Rename(Renaming, Option<SceneEdit>),

    /// These act on the tree in view.
    Select(Vec<String>),
    EditTree(Vec<Edit>, Gesture),
    Change(TreeChange),
    /// With no spot, they go beside the selection.
    AddNodes(Vec<Node>, Option<Spot>),
    Paste(String),
    PasteThing(String),
    /// Takes out of a variant the values that these paths lead to in its file.
    Revert(Vec<Vec<String>>),

    /// `after_pause` starts a new undo step, though the gesture is the same.
    EditText {
        file: FileId,
        content: Content,
        gesture: Gesture,
        after_pause: bool,
    },
    /// These act on the scene in view.
    EditScene(SceneEdit, Gesture),
    SelectThing(Option<Thing>),

    Input(Input),
    LookAt(u64),
    Watch(Figure),
    SetSpeed(f64),
    SetSeed(u64),
    /// Starts the scene again from the start of this name, or with none from its own beginning.
    BeginFrom(Option<String>),
    /// With none, the preview speaks as the trees are written.
    SetLanguage(Option<String>),
    SetOverlays(BTreeSet<Overlay>),
    AskDesigner(bool),
    /// Lends a tree to the watched agent, or with none, ends that.
    Try(Option<String>),
    SetBreakpoints(Breakpoints),
    ToggleBreakpoint(Trigger),
    SetProfiling(bool),
    StopReplaying,
    ReplayWithOwnFiles,
    /// Replays a run to its end, and then selects that agent.
    ShowRun(Run, Option<String>),
    /// Writes a playtest of the run, headed by these words.
    KeepAsPlaytest(Run, String),
    /// The project's versions of these files are to be shown in place of the game's, and perhaps sent at once.
    Reclaim(Vec<FileId>, bool),
    SetLinkAddress(String),
    LeaveGame,
    ShowBeat(Option<Watched>),
    ShowStackFrame(usize),
    ShowHeat(Option<Arc<Report>>),
    TogglePlot(String),

    /// The rest are for the panes themselves.
    BringToFront(Pane),
    /// As `BringToFront`, unless that would take another workspace.
    Offer(Pane),
    /// These change to the workspace for that job, unless the one in view will do.
    BeginDrawing,
    BeginPlaying,

    RunPlaytest(String),
    /// The selection in this tree is to be scrolled into view.
    FollowSelection(String),
    GoToLine(FileKind, Option<u32>),
    PickTool(Tool),
    FitStage,
    /// A tree has another name now, or with none is gone.
    TreeRenamed(String, Option<String>),
    ProjectOpened,
}

impl Request {
    pub fn reveal(file: &FileId, line: Option<u32>, node: Option<&str>) -> Self {
        Self::Reveal { file: file.clone(), line, node: node.map(str::to_owned) }
    }

    pub fn reveal_node(tree: &str, id: &str) -> Self {
        let file = FileId::tree(tree);
        match title_of_outline(&file).and_then(|_| place_in_yarn(id)) {
            Some((name, line)) => Self::reveal(&FileId::dialogue(name), Some(line), None),
            None => Self::reveal(&file, None, Some(id)),
        }
    }
}

#[derive(Clone, Copy)]
pub enum KeptVersion {
    Mine,
    Theirs,
    /// Theirs stays, and mine is saved as a copy.
    Both,
}

/// The dialogs that something other than a command may open.
pub enum DialogRequest {
    /// Its kind, a name to start from, and what it is for.
    NewFile(FileKind, String, NewFilePurpose),
    /// The list pops up at this point of the screen.
    PickNode(Placement, Pos2),
    /// As [`Request::Rename`], for a name that other files have too.
    Rename(Renaming, Option<SceneEdit>),
    Unsaved(AfterSaving),
    Export,
    Recover(Leftover),
    /// The project in this folder has edits to recover.
    RecoverElsewhere(PathBuf),
    /// For each file that was changed elsewhere while it had edits.
    WhichVersion,
    /// For each state that has just been deleted.
    Heirs(Vec<Orphan>),
}

/// What a new file is for.
pub enum NewFilePurpose {
    Alone,
    /// This node of the tree in view is to use it.
    For(String),
    /// It is to hold this node's branch.
    Extract(String),
    /// It is to be a variant of the tree of this name.
    VariantOf(String),
}

/// What becomes of the node that is picked.
pub enum Placement {
    At(Spot),
    /// It becomes the parent of the node with this id.
    Round(String),
    /// The node with this id takes its kind.
    Instead(String),
    /// It takes the place of the node with this id, and of that node's branch.
    Replacing(String),
    /// Its script becomes a service of the node with this id.
    ServiceOf(String),
}

/// Something that waits for unsaved edits to be saved or given up.
#[derive(Clone)]
pub enum AfterSaving {
    Quit,
    Open(PathBuf),
    Export,
}
