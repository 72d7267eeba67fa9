//! Downloads presets into the Hugging Face cache, which other programs share.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use sha2::{Digest, Sha256};
use ureq::Agent;

use crate::checksums::Checksums;
use crate::preset::PinnedFile;
use crate::{Error, Preset};

const WEIGHTS: &str = "model.safetensors";
const PUBLISHED: &str = "the published one";
const RESPONSE_TIMEOUT: Duration = Duration::from_secs(60);
/// A download that averages less than this counts as stalled.
const SLOWEST_BYTES_PER_SECOND: u64 = 100_000;

/// Where presets come from, and where they are kept.
#[derive(Debug, Clone)]
pub struct Hub {
    /// The folder that holds `models--OWNER--NAME` folders.
    pub cache: PathBuf,
    /// The server's base URL, or `None` to use only what the cache holds.
    pub endpoint: Option<String>,
}

impl Hub {
    /// The folder that holds the preset, after downloading whatever is missing or damaged.
    /// `progress` gets the bytes received and the bytes needed.
    pub fn fetch(
        &self,
        preset: &Preset,
        progress: &mut dyn FnMut(u64, u64),
    ) -> Result<PathBuf, Error> {
        let Preset { owner, name, commit, .. } = preset;
        let repository = self.repository_of(preset);
        let folder = self.folder_of(preset);
        let missing = || -> Vec<&PinnedFile> {
            preset.files.iter().filter(|file| self.is_whole(&folder, file) != Some(true)).collect()
        };
        if missing().is_empty() {
            return Ok(folder);
        }
        let Some(endpoint) = &self.endpoint else {
            let offline = Error::Offline { name: name.to_string(), cache: self.cache.clone() };
            return Err(self.damage_to(preset).unwrap_or(offline));
        };

        let _one_download_at_a_time = fs::create_dir_all(&folder)
            .and_then(|()| File::create(repository.join("memwell.lock")))
            .and_then(|lock| lock.lock().map(|()| lock))
            .map_err(|e| Error::model(&repository, e))?;
        let files = missing();
        let mut received = 0;
        let total = files.iter().map(|file| file.bytes).sum();
        let base = format!("{}/{owner}/{name}/resolve/{commit}", endpoint.trim_end_matches('/'));
        for file in files {
            let url = format!("{base}/{}", file.name);
            let mut advance = |bytes| {
                received += bytes;
                progress(received, total);
            };
            download(&url, file, &folder, &mut advance)
                .map_err(|cause| Error::Download { url, cause: cause.to_string() })?;
        }
        Ok(folder)
    }

    /// Names a file of the preset that is in the cache, but isn't the one that was published.
    pub fn damage_to(&self, preset: &Preset) -> Option<Error> {
        let folder = self.folder_of(preset);
        let file = preset.files.iter().find(|file| self.is_whole(&folder, file) == Some(false))?;
        let source_of_sum = PUBLISHED.into();
        Some(Error::Damaged { path: folder.join(file.name), source_of_sum })
    }

    /// Names the weights in a folder, if they aren't those of the preset with this fingerprint.
    /// Another model has no published sum, so it is held to the one that it had at its first use.
    pub fn damage_to_folder(&self, folder: &Path, fingerprint: &str) -> Option<Error> {
        let checksums = self.checksums();
        let path = folder.join(WEIGHTS);
        let found = checksums.of(&path).ok()?;
        let presets = [Preset::ENGLISH, Preset::MULTILINGUAL];
        if let Some(preset) = presets.iter().find(|preset| preset.fingerprint == fingerprint) {
            let source_of_sum = PUBLISHED.into();
            let is_whole = preset.files.iter().any(|file| file.sha256 == found);
            return (!is_whole).then_some(Error::Damaged { path, source_of_sum });
        }
        let record = format!("model-{fingerprint}");
        let Some(first) = checksums.read(&record) else {
            checksums.write(&record, &found);
            return None;
        };
        let source_of_sum =
            format!("the one at its first use, in {}", checksums.folder.join(record).display());
        (found != first).then_some(Error::Damaged { path, source_of_sum })
    }

    /// Makes the next test of the folder's files read them, whatever is remembered of them.
    pub fn forget_checksums(&self, folder: &Path) {
        for name in ["tokenizer.json", WEIGHTS] {
            self.checksums().forget(&folder.join(name));
        }
    }

    /// Where the preset is, once it has been downloaded.
    pub fn folder_of(&self, preset: &Preset) -> PathBuf {
        self.repository_of(preset).join("snapshots").join(preset.commit)
    }

    fn repository_of(&self, preset: &Preset) -> PathBuf {
        self.cache.join(format!("models--{}--{}", preset.owner, preset.name))
    }

    /// `None` if the file can't be read.
    fn is_whole(&self, folder: &Path, file: &PinnedFile) -> Option<bool> {
        Some(self.checksums().of(&folder.join(file.name)).ok()? == file.sha256)
    }

    fn checksums(&self) -> Checksums {
        Checksums { folder: self.cache.join("memwell/checksums") }
    }
}

/// The file gets its name only once its checksum is right.
fn download(
    url: &str,
    file: &PinnedFile,
    folder: &Path,
    advance: &mut dyn FnMut(u64),
) -> io::Result<()> {
    let transfer = RESPONSE_TIMEOUT + Duration::from_secs(file.bytes / SLOWEST_BYTES_PER_SECOND);
    let config = memwell_http::config().timeout_recv_response(Some(RESPONSE_TIMEOUT));
    let agent = Agent::from(config.timeout_recv_body(Some(transfer)).build());
    let response = agent.get(url).call().map_err(ureq::Error::into_io)?;
    let mut body = response.into_body().into_reader().take(file.bytes + 1);
    // A fixed name, so that the next attempt reuses the room that an interrupted one took.
    let partial_path = folder.join(format!("{}.partial", file.name));
    let mut partial = File::create(&partial_path)?;
    let mut hasher = Sha256::new();
    let mut buffer = vec![0; 1 << 16];
    while let count @ 1.. = body.read(&mut buffer)? {
        hasher.update(&buffer[..count]);
        partial.write_all(&buffer[..count])?;
        advance(count as u64);
    }
    partial.sync_all()?;
    drop(partial);
    let found = hex::encode(hasher.finalize());
    if found != file.sha256 {
        fs::remove_file(&partial_path)?;
        return Err(io::Error::other(format!("its SHA-256 is {found}, not {}", file.sha256)));
    }
    fs::rename(partial_path, folder.join(file.name))
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::net::TcpListener;

    use super::*;

    const TINY: Preset = Preset {
        name: "tiny",
        fingerprint: "",
        owner: "someone",
        commit: "abc",
        files: &[PinnedFile {
            name: "config.json",
            bytes: 3,
            sha256: "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
        }],
    };

    /// A hub whose server answers one request with each of `bodies`, then goes away.
    fn hub_serving(cache: &Path, bodies: &'static [&'static str]) -> Hub {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoint = Some(format!("http://{}/", listener.local_addr().unwrap()));
        std::thread::spawn(move || {
            for body in bodies {
                let (mut stream, _) = listener.accept().unwrap();
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                assert_eq!(head[0], "GET /someone/tiny/resolve/abc/config.json HTTP/1.1");
                write!(stream, "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{body}").unwrap();
            }
        });
        Hub { cache: cache.to_owned(), endpoint }
    }

    #[test]
    fn downloads_once_and_reports_progress() {
        let cache = tempfile::tempdir().unwrap();
        let hub = hub_serving(cache.path(), &["abc"]);
        let mut last = (0, 0);
        let folder = hub.fetch(&TINY, &mut |done, total| last = (done, total)).unwrap();
        assert_eq!(last, (3, 3));
        assert_eq!(folder, cache.path().join("models--someone--tiny/snapshots/abc"));
        assert_eq!(fs::read(folder.join("config.json")).unwrap(), b"abc");
        hub.fetch(&TINY, &mut |_, _| panic!("downloaded twice")).unwrap();
    }

    #[test]
    fn a_wrong_or_cut_off_file_is_not_kept() {
        let cache = tempfile::tempdir().unwrap();
        let hub = hub_serving(cache.path(), &["abd", "ab", "abc"]);
        for _ in 0..2 {
            let error = hub.fetch(&TINY, &mut |_, _| ()).unwrap_err().to_string();
            assert!(error.contains("its SHA-256 is"), "{error}");
        }
        let folder = hub.fetch(&TINY, &mut |_, _| ()).unwrap();
        assert_eq!(fs::read_dir(folder).unwrap().count(), 1);
    }

    #[test]
    fn a_damaged_file_is_named_and_downloaded_again() {
        let cache = tempfile::tempdir().unwrap();
        let hub = hub_serving(cache.path(), &["abc", "abc"]);
        let file = hub.fetch(&TINY, &mut |_, _| ()).unwrap().join("config.json");
        fs::write(&file, "abb").unwrap();
        assert!(matches!(hub.damage_to(&TINY), Some(Error::Damaged { path, .. }) if path == file));
        hub.fetch(&TINY, &mut |_, _| ()).unwrap();
        assert_eq!(fs::read(file).unwrap(), b"abc");
    }

    #[test]
    fn without_an_endpoint_nothing_is_fetched() {
        let cache = tempfile::tempdir().unwrap();
        let hub = Hub { cache: cache.path().to_owned(), endpoint: None };
        assert!(matches!(hub.fetch(&TINY, &mut |_, _| ()), Err(Error::Offline { .. })));
    }
}
