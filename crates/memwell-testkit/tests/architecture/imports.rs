//! Which modules of a crate use which.

use std::collections::{BTreeMap, BTreeSet};

use syn::visit::{self, Visit};
use syn::{Item, UseTree, Visibility};

/// A path from the crate's root.
pub(crate) type Path = Vec<String>;

#[derive(Default)]
struct Module {
    own: Path,
    children: BTreeSet<String>,
    uses: Vec<Path>,
    re_exports: BTreeMap<String, Path>,
    globs: Vec<Path>,
}

/// Pairs of a module and one that it uses. `sources` has each file's path under `src`, and its text.
pub(crate) fn edges(sources: &[(String, String)]) -> BTreeSet<(Path, Path)> {
    let modules: BTreeMap<_, _> = sources
        .iter()
        .map(|(file, text)| Module::parse(file, text))
        .map(|it| (it.own.clone(), it))
        .collect();
    let mut edges = BTreeSet::new();
    for module in modules.values() {
        edges.extend(module.uses.iter().map(|path| (module.own.clone(), owner(&modules, path))));
    }
    edges
}

/// The module that defines what `path` names.
fn owner(modules: &BTreeMap<Path, Module>, path: &[String]) -> Path {
    let depth = (0..=path.len()).rfind(|&depth| modules.contains_key(&path[..depth])).unwrap();
    let module = &modules[&path[..depth]];
    match (path.get(depth).and_then(|name| module.re_exports.get(name)), &module.globs[..]) {
        (Some(target), _) => owner(modules, target),
        (None, [only]) if depth < path.len() => only.clone(),
        (None, _) => module.own.clone(),
    }
}

impl Module {
    fn parse(file: &str, text: &str) -> Self {
        let parts = file.trim_end_matches(".rs").split('/');
        let own = parts.filter(|part| !["mod", "lib", "main"].contains(part)).map(String::from);
        let file = syn::parse_file(text).unwrap();
        let children = file.items.iter().filter_map(|item| match item {
            Item::Mod(child) => Some(child.ident.to_string()),
            _ => None,
        });
        let mut module =
            Self { own: own.collect(), children: children.collect(), ..Self::default() };
        module.visit_file(&file);
        module
    }

    /// `None` for a path into another crate, or one that starts at an imported name.
    fn absolute(&self, path: &[String]) -> Option<Path> {
        let levels_up = path.iter().take_while(|part| *part == "super").count();
        match path[0].as_str() {
            "crate" => Some(path[1..].into()),
            "self" if path.len() > 1 => Some([&self.own, &path[1..]].concat()),
            "super" => Some([&self.own[..self.own.len() - levels_up], &path[levels_up..]].concat()),
            first if path.len() > 1 && self.children.contains(first) => {
                Some([&self.own, path].concat())
            }
            _ => None,
        }
    }

    fn add_use(&mut self, mut path: Path, tree: &UseTree, is_public: bool) {
        let (ident, name) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(path, &step.tree, is_public);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|it| self.add_use(path.clone(), it, is_public));
            }
            UseTree::Glob(_) => {
                path.push("*".into());
                let Some(mut path) = self.absolute(&path) else { return };
                path.pop();
                self.globs.extend(is_public.then(|| path.clone()));
                return self.uses.push(path);
            }
            UseTree::Name(leaf) => (&leaf.ident, &leaf.ident),
            UseTree::Rename(leaf) => (&leaf.ident, &leaf.rename),
        };
        path.extend((ident != "self").then(|| ident.to_string()));
        if let Some(path) = self.absolute(&path) {
            // A private import is in reach of the module's children, so it counts as a re-export too.
            self.re_exports.insert(name.to_string(), path.clone());
            self.uses.push(path);
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_use(Vec::new(), &item.tree, !matches!(item.vis, Visibility::Inherited));
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let parts: Path = path.segments.iter().map(|part| part.ident.to_string()).collect();
        self.uses.extend(self.absolute(&parts));
        visit::visit_path(self, path);
    }

    fn visit_visibility(&mut self, _: &Visibility) {}

    /// The only modules that stand inside a file are its tests.
    fn visit_item_mod(&mut self, _: &syn::ItemMod) {}
}
