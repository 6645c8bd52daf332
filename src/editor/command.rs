//! Every command, once: its words, icon and shortcut feed the menus, the toolbar and the search.
//! `dispatch/commands.rs` says what each does.

use eframe::egui::{self, Key, KeyboardShortcut, Modifiers};
use egui_phosphor::regular as icon;

const NONE: Modifiers = Modifiers::NONE;
const CTRL: Modifiers = Modifiers::COMMAND;
const SHIFT: Modifiers = Modifiers::SHIFT;
const ALT: Modifiers = Modifiers::ALT;
const CTRL_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

#[derive(Clone, Copy, PartialEq)]
pub enum Menu {
    File,
    Edit,
    /// These act on the tree in view, and their keys only while no text is being typed.
    Node,
    /// As `Node`, but only in the search.
    Selection,
    /// These act on the scene while it is being edited, and their keys only while no text is typed.
    Scene,
    View,
    Run,
    Debug,
    Help,
}

/// What there must be for a command to be enabled.
#[derive(Clone, Copy)]
pub enum Requirement {
    Nothing,
    UndoStep,
    RedoStep,
    File,
    FileOnDisk,
    DeletedFile,
    EmptyProject,
    /// An attached game that has yet to be accepted.
    NewGame,
    Tree,
    /// A node or a comment.
    Selection,
    Node,
    /// A node that the variant in view overrides.
    Override,
    /// The tree in view was reached through a subtree node.
    Trail,
    Scene,
    Thing,
    Run,
    /// A run of the preview's, and not a game's.
    OwnRun,
    OwnPast,
    /// A state of a machine that an agent of the preview runs.
    StateInRun,
    /// A run that can go on, or a scene that is being edited.
    Playable,
    EarlierTick,
    /// A past tick is in view.
    Past,
    /// A script is waiting at a line.
    Halt,
}

macro_rules! commands {
    ($($name:ident: $menu:ident, $needs:ident, $words:literal, $icon:ident $(, $modifiers:ident $key:ident)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Command { $($name),* }

        impl Command {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub fn menu(self) -> Menu {
                match self { $(Self::$name => Menu::$menu),* }
            }

            pub fn needs(self) -> Requirement {
                match self { $(Self::$name => Requirement::$needs),* }
            }

            pub fn words(self) -> &'static str {
                match self { $(Self::$name => $words),* }
            }

            pub fn icon(self) -> &'static str {
                match self { $(Self::$name => icon::$icon),* }
            }

            pub fn shortcut(self) -> Option<KeyboardShortcut> {
                match self { $(Self::$name => None$(.or(Some(KeyboardShortcut::new($modifiers, Key::$key))))?),* }
            }
        }
    };
}

// A row is a name, its menu, what it needs, its words, its icon and any shortcut.
commands! {
    NewTree: File, Nothing, "New tree…", TREE_STRUCTURE, CTRL N;
    NewVariant: File, Tree, "New variant of this tree…", GIT_FORK;
    NewDialogue: File, Nothing, "New dialogue…", CHATS;
    NewScript: File, Nothing, "New script…", FILE_CODE;
    NewScene: File, Nothing, "New scene…", MAP_TRIFOLD;
    NewPlaytest: File, Nothing, "New playtest…", CHECKS;
    OpenProject: File, Nothing, "Open project…", FOLDER_OPEN, CTRL O;
    GoToFile: File, Nothing, "Go to a file by its name…", FILE_MAGNIFYING_GLASS, CTRL_SHIFT G;
    Save: File, Nothing, "Save all", FLOPPY_DISK, CTRL S;
    RenameFile: File, FileOnDisk, "Rename or move this file…", PENCIL_SIMPLE;
    DeleteFile: File, FileOnDisk, "Delete this file…", TRASH;
    BringBack: File, DeletedFile, "Bring back the deleted file", ARROW_U_UP_LEFT;
    OpenOutside: File, FileOnDisk, "Open in my editor", ARROW_SQUARE_OUT, CTRL_SHIFT O;
    ChooseEditor: File, Nothing, "Choose my editor…", GEAR;
    Import: File, Nothing, "Import…", TRAY_ARROW_DOWN;
    Translate: File, Nothing, "Translations…", TRANSLATE;
    SavePicture: File, Tree, "Save the tree as a picture…", IMAGE;
    Export: File, Nothing, "Export…", EXPORT, CTRL E;
    Quit: File, Nothing, "Quit", SIGN_OUT, CTRL Q;

    Undo: Edit, UndoStep, "Undo", ARROW_U_UP_LEFT, CTRL Z;
    Redo: Edit, RedoStep, "Redo", ARROW_U_UP_RIGHT, CTRL_SHIFT Z;
    Find: Edit, File, "Find a node, or find and replace in the text", MAGNIFYING_GLASS, CTRL F;
    SearchProject: Edit, Nothing, "Search the project", BINOCULARS, CTRL_SHIFT F;
    FindUses: Edit, File, "Find this file's uses", LINK, CTRL_SHIFT U;
    RenameAnything: Edit, Nothing, "Rename a key, place, agent, event or item…", TEXT_AA, SHIFT F2;
    Search: Edit, Nothing, "Find a command…", COMMAND, CTRL P;

    AddNode: Node, Tree, "Add a node…", PLUS, NONE Space;
    AddAfter: Node, Node, "Add a node after it…", ROWS_PLUS_BOTTOM, SHIFT Space;
    Wrap: Node, Node, "Wrap in…", BRACKETS_SQUARE, NONE W;
    Unwrap: Node, Node, "Unwrap: take it out, and keep its children", BRACKETS_ROUND, NONE U;
    ChangeKind: Node, Node, "Change its kind…", SWAP, NONE K;
    Replace: Node, Node, "Replace its branch with…", ARROWS_CLOCKWISE, NONE R;
    AddService: Node, Node, "Add a service…", GEAR_SIX, NONE S;
    Revert: Node, Override, "Revert to the base", ARROW_COUNTER_CLOCKWISE;
    Extract: Node, Node, "Extract to a subtree…", TREE_STRUCTURE, NONE X;
    Inline: Node, Node, "Inline its subtree", ARROWS_IN_SIMPLE, NONE I;
    Comment: Node, Tree, "Add a comment box", CHAT_TEXT, NONE C;
    OpenNode: Node, Node, "Open its script or subtree", ARROW_SQUARE_IN, NONE Enter;
    Back: Node, Trail, "Back out of the subtree", ARROW_BEND_UP_LEFT, NONE Escape;
    Rename: Node, Selection, "Rename", PENCIL_SIMPLE, NONE F2;
    Cut: Node, Node, "Cut", SCISSORS, CTRL X;
    Copy: Node, Node, "Copy", COPY, CTRL C;
    Paste: Node, Tree, "Paste", CLIPBOARD_TEXT, CTRL V;
    Duplicate: Node, Node, "Duplicate", COPY_SIMPLE, CTRL D;
    Delete: Node, Selection, "Delete", TRASH, NONE Delete;
    MoveEarlier: Node, Node, "Move earlier", ARROW_UP, ALT ArrowUp;
    MoveLater: Node, Node, "Move later", ARROW_DOWN, ALT ArrowDown;
    Disconnect: Node, Node, "Disconnect", LINK_BREAK;
    MakeRoot: Node, Node, "Make it the root", FLAG;
    JumpHere: Node, StateInRun, "Jump here", ARROW_BEND_DOWN_RIGHT;
    Disable: Node, Node, "Disable or enable", PROHIBIT, NONE D;
    Fold: Node, Node, "Fold or unfold, or open its subtree in place", ARROWS_IN_LINE_VERTICAL, NONE H;

    GoToNode: Selection, Tree, "Go to a node by its name…", CROSSHAIR, CTRL G;
    SelectAll: Selection, Tree, "Select every node", SELECTION_ALL, CTRL A;
    Indent: Selection, Node, "Move it under the node before it", TEXT_INDENT, ALT ArrowRight;
    Outdent: Selection, Node, "Move it out, after its parent", TEXT_OUTDENT, ALT ArrowLeft;
    Outline: Selection, Tree, "Show the outline, or the cards", LIST_DASHES, NONE O;
    Follow: Selection, Tree, "Follow the running path", CROSSHAIR_SIMPLE, NONE F;
    SelectLeft: Selection, Tree, "Select the node to the left", CARET_LEFT, NONE ArrowLeft;
    SelectRight: Selection, Tree, "Select the node to the right", CARET_RIGHT, NONE ArrowRight;
    SelectAbove: Selection, Tree, "Select the node above", CARET_UP, NONE ArrowUp;
    SelectBelow: Selection, Tree, "Select the node below", CARET_DOWN, NONE ArrowDown;

    EditScene: Scene, Scene, "Edit the scene, or watch it", PENCIL_RULER, NONE F4;
    SelectTool: Scene, Scene, "Select and move", CURSOR, NONE Num1;
    WallTool: Scene, Scene, "Paint walls", WALL, NONE Num2;
    GroundTool: Scene, Scene, "Paint plain ground", ERASER, NONE Num3;
    TerrainTool: Scene, Scene, "Paint slow terrain", WAVES, NONE Num4;
    AgentTool: Scene, Scene, "Place agents", PERSON, NONE Num5;
    PlaceTool: Scene, Scene, "Mark places", MAP_PIN, NONE Num6;
    RouteTool: Scene, Scene, "Draw a route", PATH, NONE Num7;
    WaypointTool: Scene, Scene, "Place and link waypoints", GRAPH, NONE Num8;
    ZoneTool: Scene, Scene, "Draw zones", SELECTION, NONE Num9;
    DoorTool: Scene, Scene, "Place doors", DOOR, NONE Num0;
    ItemTool: Scene, Scene, "Place items to pick up", PLANT, NONE I;
    UsableTool: Scene, Scene, "Place things to use", BED, NONE U;
    CopyThing: Scene, Thing, "Copy it from the scene", COPY, CTRL C;
    PasteThing: Scene, Scene, "Paste into the scene", CLIPBOARD_TEXT, CTRL V;
    DuplicateThing: Scene, Thing, "Duplicate it in the scene", COPY_SIMPLE, CTRL D;
    RemoveThing: Scene, Thing, "Remove it from the scene", TRASH, NONE Delete;
    SceneSettings: Scene, Scene, "Scene settings, events and rules", GEAR, NONE Escape;

    DrawWorkspace: View, Nothing, "The workspace for drawing", PENCIL_SIMPLE, CTRL Num1;
    PlayWorkspace: View, Nothing, "The workspace for playing", GAME_CONTROLLER, CTRL Num2;
    TestWorkspace: View, Nothing, "The workspace for testing", CHECKS, CTRL Num3;
    AllWorkspace: View, Nothing, "The workspace with all panes", LAYOUT, CTRL Num4;
    Enlarge: View, Nothing, "Enlarge the pane under the pointer, or put it back", ARROWS_OUT, NONE F12;
    Fit: View, Nothing, "Zoom to fit", CORNERS_OUT, CTRL Num0;
    Tidy: View, Tree, "Tidy the layout", BROOM, CTRL L;
    Turn: View, Tree, "Lay it out left to right, or top down", ARROWS_CLOCKWISE;
    Minimap: View, Nothing, "Show or hide the minimap", MAP_TRIFOLD;
    NextTab: View, Nothing, "Next tab", TABS, CTRL PageDown;
    CloseTab: View, Nothing, "Close the tab", X, CTRL W;
    Compare: View, Tree, "Compare with the last commit", GIT_DIFF;
    ShowDetail: View, Tree, "Show the day, the states, the scores or the dialogue", FLOW_ARROW;
    ShowDays: View, Nothing, "Show everyone's day", CALENDAR_DOTS;
    ShowOverview: View, Nothing, "Show the overview of quests, items, keys, events and people", LIST_MAGNIFYING_GLASS, CTRL Num5;
    Theme: View, Nothing, "Light or dark", CIRCLE_HALF;
    ResetPanes: View, Nothing, "Put the panes back", LAYOUT;

    Play: Run, Playable, "Play or pause", PLAY, NONE F5;
    Step: Run, Playable, "Step one tick", SKIP_FORWARD, NONE F6;
    Restart: Run, OwnRun, "Start again", ARROW_COUNTER_CLOCKWISE, CTRL R;
    CarryOn: Run, Nothing, "After a save, carry on or start trees again", ARROWS_SPLIT;
    Slower: Run, Nothing, "Slower", REWIND, NONE F7;
    Faster: Run, Nothing, "Faster", FAST_FORWARD, NONE F8;

    StepBack: Debug, EarlierTick, "Look one tick back", SKIP_BACK, SHIFT F6;
    ToNow: Debug, Past, "Back to the present", ARROW_LINE_RIGHT;
    GoOnFromHere: Debug, OwnPast, "Save, and replay the run up to here", GIT_BRANCH;
    SaveRun: Debug, Run, "Save this run…", DOWNLOAD_SIMPLE;
    KeepStart: Run, OwnRun, "Keep this moment as a start…", BOOKMARK_SIMPLE;
    KeepRun: Debug, OwnRun, "Make a playtest of this run", CHECKS;
    OpenRun: Debug, Nothing, "Open a run, or a game's recording…", FOLDER_OPEN;
    Listen: Debug, Nothing, "Listen for a game, or stop", PLUGS_CONNECTED;
    AcceptGame: Debug, NewGame, "Accept the attached game", CHECK;
    ShowWhy: Debug, Run, "Show why", DETECTIVE;
    CopyWhy: Debug, Node, "Copy the reasons for this node", COPY;
    BreakOnEntry: Debug, Node, "Pause when this node is entered", HAND_PALM, NONE F9;
    BreakOnExit: Debug, Node, "Pause when this node ends", HAND_PALM, SHIFT F9;
    StepOver: Debug, Halt, "Step to the next line", ARROW_ARC_RIGHT, NONE F10;
    StepInto: Debug, Halt, "Step into the call", ARROW_LINE_DOWN, NONE F11;
    StepOut: Debug, Halt, "Step out of the call", ARROW_LINE_UP, SHIFT F11;
    RunPlaytests: Debug, Nothing, "Run the playtests", CHECKS, CTRL T;
    OpenSweep: Debug, Nothing, "Sweep many seeds…", DICE_FIVE;
    OpenProof: Debug, Nothing, "Prove the scene's rules…", SEAL_CHECK;
    StartPage: Help, Nothing, "Start page and templates", HOUSE;
    AddSamples: Help, EmptyProject, "Fill this empty project with the samples", PLAY;
    Tutorial: Help, Nothing, "Tutorial", GRADUATION_CAP;
    Manual: Help, Nothing, "Manual", BOOK;
    Glossary: Help, Nothing, "Glossary", BOOK_BOOKMARK;
    Reference: Help, Nothing, "Lua reference", BOOK_OPEN, NONE F1;
}

impl Command {
    pub fn keys(self, ctx: &egui::Context) -> String {
        self.shortcut().map(|shortcut| ctx.format_shortcut(&shortcut)).unwrap_or_default()
    }
}

/// Other keys that people reach for.
pub const ALIASES: [(Command, Modifiers, Key); 3] = [
    (Command::Redo, CTRL, Key::Y),
    (Command::Delete, NONE, Key::Backspace),
    (Command::RemoveThing, NONE, Key::Backspace),
];

/// What can be done to any file, whether or not it is in view.
#[derive(Clone, Copy)]
pub enum FileAction {
    Find,
    NewVariant,
    Rename,
    FindUses,
    OpenOutside,
    Delete,
}

impl FileAction {
    /// The command that does the same to the file in view.
    pub fn command(self) -> Command {
        match self {
            Self::NewVariant => Command::NewVariant,
            Self::Rename => Command::RenameFile,
            Self::Find => Command::Find,
            Self::FindUses => Command::FindUses,
            Self::OpenOutside => Command::OpenOutside,
            Self::Delete => Command::DeleteFile,
        }
    }
}

/// What a click does in a scene that is being edited.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Tool {
    #[default]
    Select,
    Wall,
    Ground,
    Terrain,
    Agent,
    Place,
    Route,
    Waypoint,
    Zone,
    Door,
    Item,
    Usable,
}
