//! Every command, once: its words, icon and shortcut feed the menus, the toolbar and the search.

use eframe::egui::{self, Key, KeyboardShortcut, Modifiers, Response, Ui};
use egui_phosphor::regular as icon;

use super::studio::Studio;
use super::widgets::described;
use crate::tree::FileKind;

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
    Walk,
    /// These act on the scene while it is being edited, and their keys only while no text is typed.
    Scene,
    View,
    Run,
    Debug,
}

macro_rules! commands {
    ($($name:ident: $menu:ident, $words:literal, $icon:ident $(, $modifiers:ident $key:ident)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Command { $($name),* }

        impl Command {
            pub const ALL: &[Self] = &[$(Self::$name),*];

            pub fn menu(self) -> Menu {
                match self { $(Self::$name => Menu::$menu),* }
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

commands! {
    NewTree: File, "New tree…", TREE_STRUCTURE, CTRL N;
    NewScript: File, "New script…", FILE_CODE;
    NewScene: File, "New scene…", MAP_TRIFOLD;
    NewPlaytest: File, "New playtest…", CHECKS;
    OpenProject: File, "Open project…", FOLDER_OPEN, CTRL O;
    Save: File, "Save all", FLOPPY_DISK, CTRL S;
    RenameFile: File, "Rename or move this file…", PENCIL_SIMPLE;
    DeleteFile: File, "Delete this file…", TRASH;
    BringBack: File, "Bring back the deleted file", ARROW_U_UP_LEFT;
    OpenOutside: File, "Open in my editor", ARROW_SQUARE_OUT, CTRL_SHIFT O;
    ChooseEditor: File, "Choose my editor…", GEAR;
    Import: File, "Import…", TRAY_ARROW_DOWN;
    Export: File, "Export…", EXPORT, CTRL E;
    Quit: File, "Quit", SIGN_OUT, CTRL Q;

    Undo: Edit, "Undo", ARROW_U_UP_LEFT, CTRL Z;
    Redo: Edit, "Redo", ARROW_U_UP_RIGHT, CTRL_SHIFT Z;
    Find: Edit, "Find and replace in the script", MAGNIFYING_GLASS, CTRL F;
    SearchProject: Edit, "Search the project", BINOCULARS, CTRL_SHIFT F;
    FindUses: Edit, "Find this file's uses", LINK, CTRL_SHIFT U;
    Search: Edit, "Find a command…", COMMAND, CTRL P;

    AddNode: Node, "Add a node…", PLUS, NONE Space;
    AddAfter: Node, "Add a node after it…", ROWS_PLUS_BOTTOM, SHIFT Space;
    Wrap: Node, "Wrap in…", BRACKETS_SQUARE, NONE W;
    ChangeKind: Node, "Change its kind…", SWAP, NONE K;
    Extract: Node, "Extract to a subtree…", TREE_STRUCTURE, NONE X;
    Comment: Node, "Add a comment box", CHAT_TEXT, NONE C;
    OpenNode: Node, "Open its script or subtree", ARROW_SQUARE_IN, NONE Enter;
    Back: Node, "Back out of the subtree", ARROW_BEND_UP_LEFT, NONE Escape;
    Rename: Node, "Rename", PENCIL_SIMPLE, NONE F2;
    Cut: Node, "Cut", SCISSORS, CTRL X;
    Copy: Node, "Copy", COPY, CTRL C;
    Paste: Node, "Paste", CLIPBOARD_TEXT, CTRL V;
    Duplicate: Node, "Duplicate", COPY_SIMPLE, CTRL D;
    Delete: Node, "Delete", TRASH, NONE Delete;
    MoveEarlier: Node, "Move earlier", ARROW_UP, ALT ArrowUp;
    MoveLater: Node, "Move later", ARROW_DOWN, ALT ArrowDown;
    Disconnect: Node, "Disconnect", LINK_BREAK;
    MakeRoot: Node, "Make it the root", FLAG;
    Disable: Node, "Disable or enable", PROHIBIT, NONE D;
    Fold: Node, "Fold or unfold", ARROWS_IN_LINE_VERTICAL, NONE H;

    SelectAll: Walk, "Select every node", SELECTION_ALL, CTRL A;
    SelectLeft: Walk, "Select the node to the left", CARET_LEFT, NONE ArrowLeft;
    SelectRight: Walk, "Select the node to the right", CARET_RIGHT, NONE ArrowRight;
    SelectAbove: Walk, "Select the node above", CARET_UP, NONE ArrowUp;
    SelectBelow: Walk, "Select the node below", CARET_DOWN, NONE ArrowDown;

    EditScene: Scene, "Edit the scene, or watch it", PENCIL_RULER, NONE F4;
    SelectTool: Scene, "Select and move", CURSOR, NONE Num1;
    WallTool: Scene, "Paint walls", WALL, NONE Num2;
    GroundTool: Scene, "Paint plain ground", ERASER, NONE Num3;
    TerrainTool: Scene, "Paint slow terrain", WAVES, NONE Num4;
    AgentTool: Scene, "Place agents", PERSON, NONE Num5;
    PlaceTool: Scene, "Mark places", MAP_PIN, NONE Num6;
    RouteTool: Scene, "Draw a route", PATH, NONE Num7;
    WaypointTool: Scene, "Place and link waypoints", GRAPH, NONE Num8;
    ZoneTool: Scene, "Draw zones", SELECTION, NONE Num9;
    DoorTool: Scene, "Place doors", DOOR, NONE Num0;
    RemoveThing: Scene, "Remove it from the scene", TRASH, NONE Delete;
    SceneSettings: Scene, "Scene settings and events", GEAR, NONE Escape;

    Fit: View, "Zoom to fit", CORNERS_OUT, CTRL Num0;
    Tidy: View, "Tidy the layout", BROOM, CTRL L;
    Turn: View, "Lay it out left to right, or top down", ARROWS_CLOCKWISE;
    Minimap: View, "Show or hide the minimap", MAP_TRIFOLD;
    NextTab: View, "Next tab", TABS, CTRL PageDown;
    CloseTab: View, "Close the tab", X, CTRL W;
    Compare: View, "Compare with the last commit", GIT_DIFF;
    Reference: View, "Lua reference", BOOK_OPEN, NONE F1;
    Theme: View, "Light or dark", CIRCLE_HALF;
    ResetPanes: View, "Put the panes back", LAYOUT;

    Play: Run, "Play or pause", PLAY, NONE F5;
    Step: Run, "Step one tick", SKIP_FORWARD, NONE F6;
    Restart: Run, "Start again", ARROW_COUNTER_CLOCKWISE, CTRL R;
    CarryOn: Run, "After a save, carry on or start trees again", ARROWS_SPLIT;
    Slower: Run, "Slower", REWIND, NONE F7;
    Faster: Run, "Faster", FAST_FORWARD, NONE F8;

    StepBack: Debug, "Look one tick back", SKIP_BACK, SHIFT F6;
    ToNow: Debug, "Back to the present", ARROW_LINE_RIGHT;
    GoOnFromHere: Debug, "Save, and replay the run up to here", GIT_BRANCH;
    SaveRun: Debug, "Save this run…", DOWNLOAD_SIMPLE;
    OpenRun: Debug, "Open a run…", FOLDER_OPEN;
    BreakOnEntry: Debug, "Pause when this node is entered", HAND_PALM, NONE F9;
    BreakOnExit: Debug, "Pause when this node ends", HAND_PALM, SHIFT F9;
    StepOver: Debug, "Step to the next line", ARROW_ARC_RIGHT, NONE F10;
    StepInto: Debug, "Step into the call", ARROW_LINE_DOWN, NONE F11;
    StepOut: Debug, "Step out of the call", ARROW_LINE_UP, SHIFT F11;
    RunPlaytests: Debug, "Run the playtests", CHECKS, CTRL T;
    OpenSweep: Debug, "Sweep many seeds…", DICE_FIVE;
}

impl Command {
    pub fn keys(self, ctx: &egui::Context) -> String {
        self.shortcut().map(|shortcut| ctx.format_shortcut(&shortcut)).unwrap_or_default()
    }

    pub fn menu_item(self, ui: &mut Ui, studio: &mut Studio) {
        let button =
            egui::Button::new((self.icon(), self.words())).shortcut_text(self.keys(ui.ctx()));
        let response = ui.add_enabled(studio.can(self), button);
        response.widget_info(|| {
            egui::WidgetInfo::labeled(egui::WidgetType::Button, response.enabled(), self.words())
        });
        self.run_on_click(&response, studio);
    }

    /// A button whose tooltip gives the command's words and shortcut.
    pub fn button(self, ui: &mut Ui, studio: &mut Studio, button: egui::Button) {
        let keys = self.keys(ui.ctx());
        let words = if keys.is_empty() {
            self.words().to_owned()
        } else {
            format!("{} ({keys})", self.words())
        };
        let response = described(ui.add_enabled(studio.can(self), button), &words)
            .on_disabled_hover_text(&words);
        self.run_on_click(&response, studio);
    }

    pub fn icon_button(self, ui: &mut Ui, studio: &mut Studio) {
        self.button(
            ui,
            studio,
            egui::Button::new(egui::RichText::new(self.icon()).size(15.0))
                .frame_when_inactive(false),
        );
    }

    fn run_on_click(self, response: &Response, studio: &mut Studio) {
        if response.clicked() {
            studio.run(self);
        }
    }
}

/// Other keys that people reach for.
const ALIASES: [(Command, Modifiers, Key); 3] = [
    (Command::Redo, CTRL, Key::Y),
    (Command::Delete, NONE, Key::Backspace),
    (Command::RemoveThing, NONE, Key::Backspace),
];

pub fn read_shortcuts(ctx: &egui::Context, studio: &mut Studio) {
    if studio.dialog.is_some() || egui::Popup::is_any_open(ctx) {
        return;
    }
    // The Escape that takes the keyboard from a field does nothing else.
    let is_typing = ctx.memory(|memory| memory.focused().is_some())
        || (studio.was_typing && ctx.input(|input| input.key_pressed(Key::Escape)));
    let is_free = !is_typing && ctx.input(|input| !input.pointer.any_down());
    let on_canvas = is_free && studio.active == FileKind::Tree;
    let in_workshop = is_free && studio.active == FileKind::Scene && studio.workshop.is_open;
    let own = Command::ALL.iter().filter_map(|command| Some((*command, command.shortcut()?)));
    let mut keys: Vec<_> = own
        .chain(
            ALIASES
                .map(|(command, modifiers, key)| (command, KeyboardShortcut::new(modifiers, key))),
        )
        .collect();
    // Ctrl+Z also matches Ctrl+Shift+Z, so the longer must be taken first.
    keys.sort_by_key(|(_, shortcut)| !(shortcut.modifiers.shift || shortcut.modifiers.alt));
    for (command, shortcut) in keys {
        let in_scope = match command.menu() {
            Menu::Node | Menu::Walk => on_canvas,
            Menu::Scene => in_workshop || command == Command::EditScene,
            _ => true,
        };
        if in_scope
            && ctx.input_mut(|input| input.consume_shortcut(&shortcut))
            && studio.can(command)
        {
            // The key's letter must not land in a field that the command opens.
            ctx.input_mut(|input| {
                input.events.retain(|event| !matches!(event, egui::Event::Text(_)))
            });
            studio.run(command);
        }
    }
    // The system's clipboard keys arrive as events of their own.
    for event in ctx.input(|input| input.events.clone()).into_iter().filter(|_| on_canvas) {
        match event {
            egui::Event::Copy if studio.can(Command::Copy) => studio.run(Command::Copy),
            egui::Event::Cut if studio.can(Command::Cut) => studio.run(Command::Cut),
            egui::Event::Paste(text) => studio.paste(&text),
            _ => {}
        }
    }
}
