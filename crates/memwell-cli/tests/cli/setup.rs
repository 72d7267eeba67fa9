//! `memwell setup`, in a home folder of its own.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{Ran, run};

const BINARY: &str = env!("CARGO_BIN_EXE_memwell");
const SERVERS: &str = ".claude.json";
const SETTINGS: &str = ".claude/settings.json";
const CURSOR: &str = ".cursor/mcp.json";
const CODEX: &str = ".codex/config.toml";
const DESKTOP: &str = if cfg!(target_os = "macos") {
    "Library/Application Support/Claude/claude_desktop_config.json"
} else {
    ".config/Claude/claude_desktop_config.json"
};
const EVENTS: [&str; 5] = ["SessionStart", "UserPromptSubmit", "Stop", "PreCompact", "PostCompact"];

struct Home {
    root: PathBuf,
    _folder: TempDir,
}

impl Home {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = TempDir::new().unwrap();
        let home = Self { root: folder.path().canonicalize().unwrap(), _folder: folder };
        files.iter().for_each(|(name, text)| home.write(name, text));
        home
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn parsed(&self, name: &str) -> Value {
        let text = self.read(name);
        if name.ends_with(".toml") {
            toml::from_str(&text).unwrap()
        } else {
            serde_json::from_str(&text).unwrap()
        }
    }

    fn edit(&self, name: &str, from: &str, to: &str) {
        assert!(self.read(name).contains(from), "{from} is not in {}", self.read(name));
        self.write(name, &self.read(name).replacen(from, to, 1));
    }

    fn mode(&self, name: &str) -> u32 {
        fs::metadata(self.path(name)).unwrap().permissions().mode() & 0o777
    }

    fn set_mode(&self, name: &str, mode: u32) {
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(mode)).unwrap();
    }

    /// Every file and folder.
    fn tree(&self) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
        let entries = walkdir::WalkDir::new(&self.root).min_depth(1).into_iter();
        entries
            .map(|entry| entry.unwrap().into_path())
            .map(|p| (p.clone(), fs::read(p).ok()))
            .collect()
    }

    fn command(&self, binary: impl AsRef<Path>, args: &[&str]) -> Command {
        let mut command = Command::new(binary.as_ref());
        command.arg("setup").args(args).current_dir(&self.root).env_clear().env("HOME", &self.root);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn attempt(&self, args: &[&str]) -> Ran {
        run(&mut self.command(BINARY, args), "")
    }

    fn setup(&self, args: &[&str]) -> String {
        succeeding(&mut self.command(BINARY, args)).out
    }
}

fn succeeding(command: &mut Command) -> Ran {
    let ran = run(command, "");
    assert_eq!(ran.status, Some(0), "{}", ran.err);
    ran
}

/// A hard link, since a copy may still be open for writing in another test's child.
fn binary_at(name: &str) -> (TempDir, PathBuf) {
    let folder = TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let path = folder.path().canonicalize().unwrap().join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::hard_link(BINARY, &path).unwrap();
    (folder, path)
}

fn is_kept_in(original: &str, merged: &str) -> bool {
    let mut rest = merged.chars();
    original.chars().all(|wanted| rest.any(|found| found == wanted))
}

#[test]
fn each_host_gets_its_server_once_and_undo_leaves_nothing() {
    for (host, file, key, args) in [
        ("claude-code", SERVERS, "mcpServers", json!(["mcp", "--repository"])),
        ("claude-desktop", DESKTOP, "mcpServers", json!(["mcp"])),
        ("cursor", CURSOR, "mcpServers", json!(["mcp"])),
        ("codex", CODEX, "mcp_servers", json!(["mcp", "--repository"])),
    ] {
        let home = Home::with(&[]);
        assert!(home.setup(&[host, "--dry-run"]).contains(&format!("\n+args: {args}\n")));
        assert!(home.tree().is_empty());

        assert!(home.setup(&[host]).lines().last().unwrap().starts_with("Restart "));
        let command = fs::canonicalize(BINARY).unwrap();
        assert_eq!(
            home.parsed(file),
            json!({key: {"memwell": {"command": command, "args": args}}})
        );
        assert_eq!(home.mode(file), 0o600);

        let tree = home.tree();
        assert!(home.setup(&[host]).starts_with("Already set up."));
        assert!(home.setup(&[host, "--undo", "--dry-run"]).contains("Would remove"));
        assert_eq!(home.tree(), tree);

        home.setup(&[host, "--undo"]);
        assert_eq!(home.tree(), BTreeMap::new(), "not even a store");
        assert_eq!(home.setup(&[host, "--undo"]), "Nothing to undo.\n");
    }
}

#[test]
fn the_rest_of_a_file_is_kept_and_never_shown() {
    for (host, file, original) in [
        ("cursor", CURSOR, ""),
        ("cursor", CURSOR, "// SECRET\n"),
        ("cursor", CURSOR, r#"{"z":1.50,"mcpServers":{"a":{"env":{"K":"SECRET"}}},"a":"\u00e9"}"#),
        (
            "cursor",
            CURSOR,
            "\u{FEFF}{\r\n\t// why\r\n\t\"mcpServers\": {\r\n\t\t\"z\": {}, /* SECRET */\r\n\t},\r\n}\r\n",
        ),
        (
            "claude-code",
            SERVERS,
            "{\n    \"z\": 12345678901234567890123,\n    \"key\": \"SECRET\"\n}",
        ),
        // JavaScript writes this for a text that was cut within an emoji.
        ("claude-code", SERVERS, "{\n  \"history\": \"SECRET \\\\ud83d \\ud83d\"\n}\n"),
        (
            "codex",
            CODEX,
            "\u{FEFF}model = 'SECRET' # why\r\n\r\n[mcp_servers.z]\r\ncommand = \"z\"\r\n# end\r\n",
        ),
        ("codex", CODEX, "a.x = 1\nb = '''\nSECRET\n'''\na.y = 2"),
        ("codex", CODEX, "mcp_servers = { z = { command = \"SECRET\" } }\n"),
        ("codex", CODEX, "mcp_servers.z.command = \"SECRET\"\n"),
    ] {
        let home = Home::with(&[(file, original)]);
        let mut shown = home.setup(&[host]);
        let merged = home.read(file);
        assert!(is_kept_in(original, &merged) && merged.contains("\"mcp\""), "{merged}");
        if original.contains('\r') {
            assert_eq!(merged.matches('\n').count(), merged.matches("\r\n").count(), "{merged:?}");
        }
        assert!(!original.contains('\t') || merged.contains("\n\t\t\t\"command\""), "{merged}");
        assert!(home.setup(&[host]).starts_with("Already set up."), "{merged}");
        assert_eq!(home.read(&format!("{file}.memwell-backup-1")), original);

        shown += &home.setup(&[host, "--undo"]);
        assert_eq!(home.read(file), original);
        assert!(!shown.contains("SECRET"), "{shown}");
    }
}

#[test]
fn hooks_reach_the_binary_through_a_shell_with_their_settings() {
    let home = Home::with(&[("my config.toml", ""), ("model/config.json", "")]);
    let (_folder, binary) = binary_at("Mei's \"tools\" $HOME `x`/memwell");
    let mut command =
        home.command(&binary, &["claude-code", "--db", "it's.db", "--model", "model"]);
    command.env("MEMWELL_DB", "beaten.db").env("MEMWELL_SPACE", "-mei");
    command.env("MEMWELL_POLICY", "Keep-All").env("MEMWELL_CONFIG", "my config.toml");
    let ran = succeeding(command.env("MEMWELL_LLM_KEY", "SECRET"));
    assert!(ran.err.contains("MEMWELL_LLM_KEY") && !ran.err.contains("SECRET"), "{}", ran.err);
    assert!(!home.path("it's.db").exists());

    let [db, model, config] =
        ["it's.db", "model", "my config.toml"].map(|name| home.path(name).display().to_string());
    let flags = [
        "--db",
        &db,
        "--space=-mei",
        "--model",
        &model,
        "--policy",
        "keep-all",
        "--config",
        &config,
    ];
    let args = [&["mcp", "--repository"], &flags[..]].concat();
    assert_eq!(
        home.parsed(SERVERS)["mcpServers"]["memwell"],
        json!({"command": binary, "args": args})
    );
    for event in EVENTS {
        let hook = &home.parsed(SETTINGS)["hooks"][event][0]["hooks"][0];
        assert_eq!(hook["type"], "command");
        let script = format!("printf '%s\\n' {}", hook["command"].as_str().unwrap());
        let words = Command::new("sh").args(["-c", &script]).output().unwrap().stdout;
        let expected = [&[binary.to_str().unwrap(), "hook"], &flags[..]].concat();
        assert_eq!(String::from_utf8(words).unwrap().lines().collect::<Vec<_>>(), expected);
    }
    assert!(succeeding(&mut command).out.starts_with("Already set up."));
}

#[test]
fn a_moved_binary_is_updated_in_place_among_other_peoples_hooks() {
    let others = json!({"hooks": [
        {"type": "command", "command": "other hook"},
        {"type": "command", "command": "memwell hook | tee log"},
        {"type": "prompt", "prompt": "Done?"},
    ]});
    let original = format!("{:#}\n", json!({"hooks": {"Stop": [others], "PreCompact": []}}));
    let home = Home::with(&[(SETTINGS, &original)]);
    let (_folder, old) = binary_at("memwell-0.1");
    succeeding(&mut home.command(&old, &["claude-code"]));
    home.edit(SERVERS, "\"args\"", "\"env\": {\"KEY\": \"SECRET\"}, \"args\"");
    let mut settings = home.parsed(SETTINGS);
    settings["hooks"]["Stop"][1]["hooks"][0]["timeout"] = json!(9);
    home.write(SETTINGS, &format!("{settings:#}\n"));
    let edited = home.read(SETTINGS);

    let mut shown = home.setup(&["claude-code"]);
    let server = home.parsed(SERVERS);
    let settings = home.parsed(SETTINGS);
    assert_eq!(server["mcpServers"]["memwell"]["env"], json!({"KEY": "SECRET"}));
    assert!(!format!("{server}{settings}").contains("memwell-0.1"));
    let stop = settings["hooks"]["Stop"].as_array().unwrap();
    assert_eq!((stop.len(), &stop[0], &stop[1]["hooks"][0]["timeout"]), (2, &others, &json!(9)));
    assert_eq!(home.read(&format!("{SETTINGS}.memwell-backup-1")), original);
    assert_eq!(home.read(&format!("{SETTINGS}.memwell-backup-2")), edited);

    shown += &home.setup(&["claude-code", "--undo"]);
    assert_eq!(home.parsed(SETTINGS), json!({"hooks": {"Stop": [others], "PreCompact": []}}));
    assert!(!home.path(SERVERS).exists() && !shown.contains("SECRET"), "{shown}");
}

#[test]
fn undo_keeps_later_edits() {
    for (host, file, original) in [
        ("claude-code", SETTINGS, "{\n  // why\n  \"model\": \"early\"\n}\n"),
        ("cursor", CURSOR, "{\n  \"mcpServers\": {\n    \"early\": {}\n  }\n}\n"),
        ("codex", CODEX, "a.x = 1\r\nmodel = \"early\"\r\na.y = 2\r\n\r\n# effort = \"high\"\r\n"),
    ] {
        for is_set_up_again in [false, true] {
            let home = Home::with(&[(file, original)]);
            home.setup(&[host]);
            home.edit(file, "early", "later");
            if is_set_up_again {
                home.setup(&[host, "--space", "mei"]);
            }
            fs::remove_file(home.path(&format!("{file}.memwell-backup-1"))).unwrap();
            home.setup(&[host, "--undo"]);
            assert_eq!(home.read(file), original.replace("early", "later"));
        }
    }

    let home = Home::with(&[]);
    home.setup(&["codex"]);
    let other = "# mine\n[mcp_servers.z]\ncommand = \"z\"\n";
    home.write(
        CODEX,
        &format!("{}[mcp_servers.memwell.env]\nA = \"b\"\n{other}", home.read(CODEX)),
    );
    let edited = home.read(CODEX);
    home.setup(&["codex", "--undo"]);
    assert_eq!(home.read(CODEX), other);
    assert_eq!(home.read(&format!("{CODEX}.memwell-backup-1")), edited);
}

#[test]
fn an_entry_written_by_hand_comes_back_and_its_password_is_not_shown() {
    let args = r#"["mcp", "--db", "postgres://mei:SECRET@db/x"]"#;
    let hook = r#"{"type": "command", "command": "memwell --db postgres://mei:SECRET@db/x hook"}"#;
    for (host, file, original) in [
        (
            "cursor",
            CURSOR,
            format!(
                r#"{{"early": 1, "mcpServers": {{"memwell": {{"command": "m", "args": {args}}}}}}}"#
            ),
        ),
        (
            "codex",
            CODEX,
            format!("early = 1\n[mcp_servers.memwell]\ncommand = 'm' # why\nargs = {args}\n"),
        ),
        (
            "claude-code",
            SETTINGS,
            format!(r#"{{"early": 1, "hooks": {{"Stop": [{{"hooks": [{hook}]}}]}}}}"#),
        ),
    ] {
        let home = Home::with(&[(file, &original)]);
        let mut expected = home.parsed(file);
        assert!(home.setup(&[host, "--undo"]).contains("by hand"));
        let mut shown = home.setup(&[host]);
        assert!(!home.read(file).contains("SECRET"));
        home.edit(file, "early", "later");
        shown += &home.setup(&[host, "--undo", "--json"]);
        expected["later"] = expected.as_object_mut().unwrap().remove("early").unwrap();
        assert_eq!(home.parsed(file), expected);
        assert!(!shown.contains("SECRET"), "{shown}");
    }
}

#[test]
fn a_file_that_is_not_understood_stops_every_change() {
    for (host, file, text, place) in [
        ("claude-code", SETTINGS, "{\n\"a\": \"SECRET\"\n\"b\": 1}", "line 2"),
        ("claude-code", SETTINGS, "[]", "the top level"),
        ("claude-code", SETTINGS, r#"{"hooks": {"Stop": {}}}"#, "`hooks.Stop` is not an array"),
        (
            "claude-code",
            SETTINGS,
            r#"{"hooks": {"Stop": [{"hooks": [1]}]}}"#,
            "`hooks.Stop[0].hooks[0]`",
        ),
        ("claude-code", SERVERS, r#"{"mcpServers": []}"#, "`mcpServers` is not an object"),
        ("cursor", CURSOR, r#"{"mcpServers": {}, "mcpServers": {}}"#, "`mcpServers` is there more"),
        (
            "cursor",
            CURSOR,
            r#"{"mcpServers": {"memwell": {"url": "SECRET"}}}"#,
            "`mcpServers.memwell`",
        ),
        ("codex", CODEX, "a = 1\nkey = \"SECRET\n", "line 2"),
        ("codex", CODEX, "[[mcp_servers]]\n", "`mcp_servers` is not a table"),
        ("codex", CODEX, "[mcp_servers.memwell]\nurl = 'SECRET'\n", "`mcp_servers.memwell`"),
    ] {
        let home = Home::with(&[(file, text)]);
        let tree = home.tree();
        let ran = home.attempt(&[host]);
        assert_eq!((ran.status, home.tree()), (Some(1), tree), "{text}");
        assert!(ran.err.contains(&format!("{file}: {place}")), "{}", ran.err);
        assert!(!ran.err.contains("SECRET"), "{}", ran.err);
    }

    let home = Home::with(&[(SERVERS, "{}"), (SETTINGS, "{}")]);
    home.set_mode(SETTINGS, 0o444);
    let tree = home.tree();
    let ran = home.attempt(&["claude-code"]);
    assert!(ran.err.contains("read-only") && home.tree() == tree, "{}", ran.err);
}

#[test]
fn a_password_stays_off_command_lines() {
    let home = Home::with(&[]);
    for db in [
        "postgres://mei:SECRET@db/x",
        "postgresql://db/x?password=SECRET",
        "host=db password=SECRET",
    ] {
        let ran = run(home.command(BINARY, &["cursor"]).env("MEMWELL_DB", db), "");
        assert_eq!((ran.status, ran.out.as_str(), home.tree().len()), (Some(2), "", 0));
        assert!(ran.err.contains("config file") && !ran.err.contains("SECRET"), "{}", ran.err);
    }
    home.write("memwell.toml", "db = 'postgres://mei:SECRET@db/x'");
    let shown = home.setup(&["cursor", "--config", "memwell.toml"]);
    assert!(!(shown + &home.read(CURSOR)).contains("SECRET"));
    assert!(home.setup(&["cursor", "--db", "postgres://mei@db:5432/x"]).contains("mei@db:5432/x"));
    home.setup(&["cursor", "--undo", "--config", "missing.toml"]);
    assert!(!home.path(CURSOR).exists());
}

#[test]
fn links_and_permissions_are_kept() {
    let home = Home::with(&[("dotfiles/claude.json", "{}\n")]);
    home.set_mode("dotfiles/claude.json", 0o640);
    fs::create_dir(home.path(".claude")).unwrap();
    symlink("dotfiles/claude.json", home.path(SERVERS)).unwrap();
    symlink("../dotfiles/settings.json", home.path(SETTINGS)).unwrap();

    home.setup(&["claude-code"]);
    assert!(home.read("dotfiles/claude.json").contains("memwell"));
    assert!(home.read("dotfiles/settings.json").contains("PostCompact"));
    let files = [SERVERS, ".claude.json.memwell-backup-1", ".claude.json.memwell-undo", SETTINGS];
    assert_eq!(files.map(|name| home.mode(name)), [0o640, 0o640, 0o600, 0o600]);

    home.setup(&["claude-code", "--undo"]);
    assert!(home.path(SERVERS).is_symlink() && home.path(SETTINGS).is_symlink());
    assert_eq!((home.read(SERVERS).as_str(), home.mode(SERVERS)), ("{}\n", 0o640));
    assert_eq!(home.path("dotfiles").read_dir().unwrap().count(), 1);
}

#[test]
fn the_hosts_own_variables_choose_the_folder() {
    for (host, variable, files) in [
        ("claude-code", "CLAUDE_CONFIG_DIR", &["a/b/.claude.json", "a/b/settings.json"][..]),
        ("codex", "CODEX_HOME", &["a/b/config.toml"]),
    ] {
        let home = Home::with(&[]);
        let lines =
            succeeding(home.command(BINARY, &[host, "--json"]).env(variable, "a/b")).lines();
        assert_eq!((lines.len(), &lines[0]["host"]), (1, &json!(host)));
        for (name, reported) in files.iter().zip(lines[0]["files"].as_array().unwrap()) {
            assert!(home.read(name).contains("memwell"));
            assert_eq!(
                (&reported["path"], &reported["action"]),
                (&json!(home.path(name)), &json!("create"))
            );
        }
        succeeding(home.command(BINARY, &[host, "--undo"]).env(variable, "a/b"));
        assert!(home.tree().is_empty());
    }
}

#[test]
fn only_hermess_provider_changes_in_any_form_of_its_file() {
    const CONFIG: &str = ".hermes/config.yaml";
    for (before, after) in [
        ("", "memory:\n  provider: \"memwell\"\n"),
        ("memory: null\n", "memory:\n  provider: \"memwell\"\n"),
        ("a: 1\r\nmemory: {}\r\n", "a: 1\r\nmemory:\r\n  provider: \"memwell\"\r\n"),
        (
            "memory:\n# Why\n    x:\n      provider: b\n    provider: mem0 # Ours\nmodel:\n  provider: c\n",
            "memory:\n# Why\n    x:\n      provider: b\n    provider: \"memwell\" # Ours\nmodel:\n  provider: c\n",
        ),
    ] {
        let home = Home::with(&[(CONFIG, before)]);
        home.setup(&["hermes"]);
        assert_eq!(home.read(CONFIG), after);
        home.write(CONFIG, &format!("{after}later: 1\n"));
        home.setup(&["hermes", "--undo"]);
        let undone = home.read(CONFIG);
        assert!(undone.contains("later: 1") && !undone.contains("memwell"), "{undone}");
        assert_eq!(undone.contains("mem0"), before.contains("mem0"));
    }
    let home =
        Home::with(&[(".hermes/active_profile", "work\n"), (".hermes/profiles/work/.env", "")]);
    home.setup(&["hermes"]);
    assert!(home.read(".hermes/profiles/work/config.yaml").contains("memwell"));
    for unfit in ["memory: {provider: mem0}\n", "memory: 3\n", "- a\n", "a: [token\n"] {
        let home = Home::with(&[(CONFIG, unfit)]);
        let tree = home.tree();
        let ran = home.attempt(&["hermes"]);
        assert!(ran.status == Some(1) && !ran.err.contains("token"), "{}", ran.err);
        assert_eq!(home.tree(), tree);
    }
}

#[test]
fn undoing_gives_openclaws_slot_back_and_keeps_what_was_added_since() {
    const CONFIG: &str = ".openclaw/openclaw.json";
    let before = r#"{"plugins": {"allow": ["a"], "slots": {"memory": "other"}}}"#;
    let home = Home::with(&[(CONFIG, before)]);
    home.setup(&["openclaw", "--space", "claw/{agent}"]);
    let plugins = home.parsed(CONFIG)["plugins"].take();
    assert_eq!(plugins["allow"], json!(["a", "memwell"]));
    assert_eq!(
        plugins["entries"]["memwell"]["config"],
        json!({"command": BINARY, "args": [], "space": "claw/{agent}"})
    );
    home.edit(CONFIG, r#""a""#, r#""a", "b""#);
    home.setup(&["openclaw", "--undo"]);
    assert_eq!(
        home.parsed(CONFIG),
        json!({"plugins": {"allow": ["a", "b"], "slots": {"memory": "other"}}})
    );

    let home = Home::with(&[(CONFIG, "{plugins: {$include: './plugins.json5'}}")]);
    assert!(home.attempt(&["openclaw"]).err.contains("included file"));
    let home = Home::with(&[(CONFIG, "{plugins: {deny: ['memwell']}}")]);
    assert!(home.attempt(&["openclaw"]).err.contains("from loading"));
}
