//! What libpq takes from the environment, where a connection string leaves it out.

use memwell::ConnectionString;

use crate::environment::variable;
use crate::failure::Result;

/// libpq's variables and their keywords. None of them changes which database is meant.
pub(crate) const VARIABLES: [(&str, &str); 3] =
    [("PGPASSWORD", "password"), ("PGSSLMODE", "sslmode"), ("PGSSLROOTCERT", "sslrootcert")];

/// Fills a connection string's gaps from the environment. A file's path stays as it is.
pub(crate) fn with_environment(location: String) -> Result<String> {
    if !ConnectionString::is_one(&location) {
        return Ok(location);
    }
    let mut settings: ConnectionString = location.parse()?;
    for (name, keyword) in VARIABLES {
        if let Some(value) = variable(name)? {
            settings.set_default(keyword, &value);
        }
    }
    let usual_roots = std::env::home_dir().map(|home| home.join(".postgresql/root.crt"));
    if let Some(path) = usual_roots.filter(|path| path.exists()) {
        settings.set_default("sslrootcert", &path.to_string_lossy());
    }
    Ok(settings.to_keywords())
}
