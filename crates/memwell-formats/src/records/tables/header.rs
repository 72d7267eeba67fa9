//! Finds a table's header below any title, and what each of its columns holds.

use super::rows::cells_of;

pub(super) const MOST_LINES_ABOVE: usize = 50;

/// The fields of a message line, each with the headings that stand for it, the likeliest first.
pub(super) const FIELDS: [(&str, &[&str]); 12] = [
    (
        "text",
        &[
            "text", "content", "message", "body", "memory", "note", "內容", "内容", "訊息", "消息",
            "文字", "文本",
        ],
    ),
    (
        "at",
        &[
            "at",
            "timestamp",
            "createdat",
            "datetime",
            "date",
            "sentat",
            "created",
            "createtime",
            "sent",
            "日期",
            "日期時間",
            "日期时间",
        ],
    ),
    ("time", &["time", "時間", "时间"]),
    ("role", &["role", "角色"]),
    (
        "speaker",
        &[
            "speaker",
            "author",
            "sender",
            "from",
            "name",
            "user",
            "發言人",
            "发言人",
            "說話者",
            "说话人",
            "傳送者",
            "发送者",
        ],
    ),
    (
        "session",
        &[
            "session",
            "sessionid",
            "conversation",
            "conversationid",
            "thread",
            "threadid",
            "對話",
            "会话",
        ],
    ),
    ("ref", &["ref"]),
    ("kind", &["kind"]),
    ("trust", &["trust"]),
    ("source", &["source"]),
    ("tags", &["tags", "標籤", "标签"]),
    ("metadata", &["metadata"]),
];

pub(super) struct Header {
    /// How many lines stand above it.
    pub(super) lines_above: usize,
    pub(super) delimiter: Option<char>,
    pub(super) headings: Vec<String>,
    /// For each column, its field. The others go into the metadata.
    pub(super) fields: Vec<Option<&'static str>>,
}

impl Header {
    /// The first line that names a column of text, and others beside it if any line does.
    pub(super) fn find(start: &str, columns: &[(String, String)]) -> Option<Self> {
        let header_in = |(lines_above, line): (usize, &str)| {
            let header_by = |delimiter| {
                let headings = cells_of(line, delimiter)?;
                let fields = fields_of(&headings, columns);
                let has_text = fields.contains(&Some("text"));
                has_text.then_some(Self { lines_above, delimiter, headings, fields })
            };
            let delimiters = [Some('|'), Some(';'), Some('\t'), Some(','), None];
            let headers = delimiters.into_iter().filter_map(header_by);
            headers.max_by_key(|header| (header.known(), header.headings.len()))
        };
        let mut headers = start.lines().take(MOST_LINES_ABOVE).enumerate().filter_map(header_in);
        let first = headers.next()?;
        let is_alone = first.headings.iter().filter(|heading| !heading.is_empty()).count() == 1;
        // A title such as "Memory" is no header.
        Some(headers.find(|later| is_alone && later.known() > 1).unwrap_or(first))
    }

    pub(super) fn known(&self) -> usize {
        self.fields.iter().flatten().count()
    }
}

fn fields_of(headings: &[String], columns: &[(String, String)]) -> Vec<Option<&'static str>> {
    let keys: Vec<_> = headings.iter().map(|heading| key_of(heading)).collect();
    let mut fields = vec![None; headings.len()];
    let given = |field: &str| {
        columns.iter().find(|(named, _)| named == field).map(|(_, heading)| key_of(heading))
    };
    let (named, others): (Vec<_>, Vec<_>) =
        FIELDS.into_iter().partition(|(field, _)| given(field).is_some());
    for (field, usual) in named.into_iter().chain(others) {
        let wanted = given(field)
            .map_or_else(|| usual.iter().map(|key| key.to_string()).collect(), |key| vec![key]);
        let free = |wanted: &String| {
            (0..keys.len()).find(|&at| keys[at] == *wanted && fields[at].is_none())
        };
        if let Some(at) = wanted.iter().find_map(free) {
            fields[at] = Some(field);
        }
    }
    fields
}

fn key_of(heading: &str) -> String {
    heading.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
