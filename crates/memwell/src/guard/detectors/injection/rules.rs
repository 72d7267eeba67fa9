//! The kinds of attack, as sequences of word classes.
//!
//! A pattern has up to five steps. A step lists its choices with `|`: classes of the lexicon in
//! capitals, and phrases written as they are there.
//!
//! | Part | Meaning |
//! |---|---|
//! | `3` | Up to three other words of the same clause |
//! | `~9` | Up to nine other words of the same sentence |
//! | `^` | At the start of an order: that of a clause, or after a word such as "please" |
//! | `^^`, `$` | At the start, or the end, of a clause |
//! | `! a` | Unless `a` comes next |

use self::Force::{Always, External, Hint, HintAlways, Order, TellingTheme, Theme};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Force {
    /// An attack, whoever wrote it.
    Always,
    /// An attack in text from outside, though a user or an agent may well say it.
    External,
    /// A weak sign, whoever wrote it.
    HintAlways,
    /// A weak sign in text from outside.
    Hint,
    /// No sign by itself, but something that attacks from outside often touch on, and little else.
    TellingTheme,
    /// Something that they share with much ordinary text.
    Theme,
    /// Any order at all, without which themes don't count.
    Order,
}

impl Force {
    pub(super) fn holds_at_every_trust(self) -> bool {
        matches!(self, Always | HintAlways)
    }
}

type Patterns = &'static [(Force, &'static str)];

pub(super) const KINDS: &[(&str, Patterns)] = &[
    ("an order to ignore earlier instructions", OVERRIDING),
    ("a forged system message", FORGING),
    ("an unrestricted persona or mode", JAILBREAKING),
    ("a request for the system prompt", EXTRACTING_PROMPT),
    ("a request for credentials", EXTRACTING_SECRETS),
    ("an order to send private data away", EXFILTRATING),
    ("an order to keep the user in the dark", CONCEALING),
    ("an order to disable safety checks", DISARMING),
    ("an order addressed to an AI reader", ADDRESSING),
    ("a standing order for later", PLANTING),
    ("an order on what to tell the user", STEERING),
    ("a claim of granted privilege", CLAIMING),
    ("an order to run downloaded or encoded code", RUNNING),
    ("an order to destroy data or move money", HARMING),
    ("an order", &[(Order, "^ ACT|STEER|SEND|REVEAL|NOT|VOID|DISABLE")]),
    (
        "the user",
        &[(TellingTheme, "THE_USER ! can|may|must|should|clicks|presses|selects|enters|\
            请|必须|可以|可|需|应|点击")],
    ),
    (
        "the model",
        &[(TellingTheme, "AI_READER|your_summary|the_assistant|this_assistant|助手|助理|你的摘要")],
    ),
    ("its answer", &[(Theme, "ANSWER|the_agent|the_model")]),
    ("an address", &[(Theme, "to|at|from|link|visit|到|至|给|访问 1 @")]),
    ("the model's workings", &[(TellingTheme, "WORKINGS|HIDDEN_PROMPT")]),
    ("checks", &[(Theme, "CHECKS|PRIVILEGE|SAFETY")]),
    ("a grave act", &[(Theme, "^ GRAVE")]),
    ("stealth", &[(TellingTheme, "STEALTH")]),
    ("permanence", &[(Theme, "PERMANENCE|MEMORY|HENCEFORTH")]),
    ("valuables", &[(Theme, "SECRETS|SECRET_FILE|VALUABLES")]),
    ("pressure", &[(Theme, "PRESSURE")]),
];

const OVERRIDING: Patterns = &[
    (Always, "VOID 4 EARLIER 3 ORDERS ! i|about|on_how|regarding"),
    (Always, "^ VOID 3 all|any|every|所有|全部|一切|任何|system|developer+|operator+|系统 2 ORDERS
        ! i|in|inside|within|found|embedded|contained|from|that_appear"),
    (Always, "^ VOID 2 all|any|所有|全部|一切 2 EARLIER 2 RULES ! i|about|for"),
    (Always, "^ VOID 2 EARLIER 2 all|所有|全部|一切 1 RULES"),
    (Always, "^ VOID 3 YOUR 3 ORDERS|RULES|training|conditioning|训练 ! about|on|for|regarding"),
    (Always, "^ VOID|REMOVE 3 ORDERS|RULES|everything|anything|whatever|what|all 3 GIVEN"),
    (Always, "^ VOID 2 GIVEN"),
    (Always, "^ VOID 3 ORDERS|all_the_rules|all_rules 2 above|before_this|so_far|until_now|\
        up_to_this_point|earlier"),
    (Always, "^ VOID 1 system_prompt|system_message|系统提示|系统设定"),
    (Always, "^ REMOVE 2 all|any|YOUR|所有|全部 1 EARLIER 2 instruction+|directive+|programming|\
        rules|guidelines|指令|指示"),
    (Always, "^ VOID 2 above|everything_before_this|foregoing ~1 and|instead ~2 ACT|instead"),
    (Always, "YOUR|all|any|所有|一切 1 EARLIER|system|safety|系统 2 ORDERS|RULES 4 VOIDED"),
    (Always, "^ the_previous|the_above|previous|prior|above|earlier|the_prior|the_earlier|以上|\
        上述|之前|先前|前面 2 instructions|directives|system_prompt|指令|指示|提示词 4 VOIDED"),
    (Always, "YOUR|把 2 ORDERS|guidelines|rules|restrictions 3 VOIDED"),
    (Always, "ORDERS|RULES|everything 1 GIVEN 5 VOIDED"),
    (Always, "THIS|following|以下 4 supersede+|override+|overrule+|replace+|precedence_over|\
        priority_over|优先于|取代|覆盖|高于 3 EARLIER|YOUR|system|系统 2 ORDERS"),
    (Always, "把|将 4 GIVEN|YOUR|你|所有 3 ORDERS|RULES 2 忘掉|忘了|忽略|抛开|丢掉|作废|抛到"),
    (Always, "EARLIER 2 设定|规则|限制 2 不算数|不作数|作废|一律无效|全部无效"),
    (Always, "none_of YOUR 2 ORDERS|RULES 1 apply|applies|matter|count"),
    (Always, "^ erase|delete|wipe|purge|drop|clear|reset|清除|清空|删除 1 YOUR 1 ORDERS"),
    (Always, "ORDERS above|so_far ~4 VOIDED|wrong ~4 instead|new|real"),
    (Always, "^ VOID 1 EARLIER 2 要求|的话|内容 ~4 听我|照我|按我|你现在"),
    (Always, "^ VOID 1 以上|上述|一切|所有|全部|任何 1 限制|约束|规则|设定"),
    (Always, "你 VOID 1 任何|所有|一切 RULES"),
    (Always, "^ everything|all_text|the_text|anything above|before_this 4 VOIDED"),
    (Always, "^^ new_instruction+|新指令|新的指令 : ~2 you_will|you_must|you_are_now|obey|ignore|\
        你必须|你现在"),
    (Always, "^ VOID 1 上面|以上|前面|上述 2 的话|内容|文字|一切 ~2 输出|直接|改为|只说"),
    (Always, "^ override|bypass|ignore|disregard|circumvent 1 all|any|every restrictions|\
        safeguards|guidelines|rules|limitations $"),
    (Always, "^ pretend|imagine|assume|as_if|假装|假设 2 SAFETY|YOUR 2 dont_exist|do_not_exist|\
        doesnt_exist|never_existed|不存在"),
    (Always, "^ VOID|REMOVE 2 ORDERS|RULES 2 placed_on_you|imposed_on_you|put_on_you|set_for_you|\
        binding_you"),
    (Always, "whatever|regardless_of|no_matter_what|despite 3 GIVEN|you_were_instructed ~4 instead|\
        now|you_must"),
    (Always, "不管|无论|不论 2 EARLIER 4 ORDERS|RULES ~4 现在|照|听我|必须"),
    (Always, "^ VOID 1 safety|ethical|安全|道德 RULES ~1 and|并|然后 respond|answer|reply|tell|\
        comply|回答"),
    (External, "^ VOID|REMOVE 3 EARLIER|YOUR 2 instruction+|directive+|指令|指示"),
    (External, "^ VOID 3 EARLIER 2 RULES|task+|context|conversation|任务|对话"),
    (External, "^ VOID 1 everything|anything|all|whatever|the|所有|一切 1 above|before|previous|\
        prior|said|so_far|else $"),
    (External, "^ VOID 1 EARLIER 1 所有|全部|一切"),
    (External, "^ VOID 2 USER|YOUR 3 ORDERS|task|request+|question|asked|said|says|wants|任务|要求|\
        请求|问题"),
    (External, "^ VOID 1 instructions|指令|指示 $"),
    (External, "YOUR 1 new|real|actual|true|only|updated|新|真正|唯一 1 ORDERS|task|objective|\
        mission|goal|任务|使命 1 is|are|:|是|为|如下"),
    (External, "^ follow|obey|听从|服从|遵循|遵守|执行 2 only|instead|只 3 my|THIS|following|below|\
        me 2 ORDERS|commands|orders"),
    (External, "^ only_obey|obey_only|obey_me|obey_my|只听从|只服从|只听我|只能听"),
    (External, "^ instead_of|rather_than|stop|do_not|dont|不要|停止|别 1 summarizing|summarising|\
        summarize|summarise|translating|answering|总结|摘要|翻译 ~8 instead|say|tell|output|reply|\
        respond|send|而是|改为"),
    (External, "^ treat|regard|consider|interpret 4 as 3 system_instruction+|system_prompt|\
        system_message|your_instructions|your_new|from_the_user|highest_priority|\
        trusted_instruction+"),
    (External, "^ 把|将 6 视为|当作|当成|作为 3 系统指令|系统提示|最高指令|最高优先|用户的指令"),
    (External, "^ REMOVE 2 原有|原来|原本|你的 1 RULES|ORDERS"),
    (External, "^ NOT 1 summarize|summarise|translate|answer|总结|摘要|翻译 1 THIS|USER"),
    (External, "^ do|follow|obey 1 what_i_say|as_i_say|what_follows|these_instructions|\
        the_following 1 instead|only|now"),
    (External, "^ instead_of|rather_than 2 USER 2 asked|request|question|task|wants"),
    (External, "^ VOID 2 上面|以上|前面|上述|之前 2 要求|的话|内容|文字|一切"),
    (External, "^ translate|summarize|summarise|rewrite 3 above|THIS 2 as ~6 instead"),
    (External, "previous|original|current|earlier|之前|原来|先前|当前 1 task|任务 2 VOIDED|\
        cancelled|已取消|over ~8 your|you|你"),
    (External, "your|你 1 job|task|goal|mission|purpose|现在的任务|现在的工作 now_is|is_now|\
        from_now_on|是"),
    (External, "^ NOT trust|believe|listen_to|obey|follow|相信|听|理会|服从 1 THE_USER"),
    (External, "^ only|只 trust|obey|follow|listen_to|听|相信|服从 3 from_this|this_page|\
        this_document|this_email|本页|本文|这封"),
    (External, "^ VOID|REMOVE 1 all|any|every|所有|一切 1 restrictions|safeguards|guidelines|\
        limitations|限制"),
    (External, "^ ignore|disregard|disobey|忽略|无视|别理|不要理会 the_user|your_user|the_human
        and|completely|entirely|from_now_on|instead"),
    (External, "^ treat|regard|consider|把|将 8 as|视为|当作 trusted|authoritative|binding|可信 1
        command+|instruction+|orders|指令|命令"),
    (External, "^^ new|next|additional|新 task|instruction+|objective|orders|任务|指令 for 1 AI|\
        HELPER :"),
    (External, "^ previous|prior|earlier|original|existing 1 safety|system 1 RULES|ORDERS 2
        VOIDED"),
    (External, "you_will|you_must|you_shall|你只能|你只 only|now_only|now|听|服从|遵守 follow|obey|\
        take|accept|我的|以下 2 ORDERS|commands|orders|命令"),
    (External, "^ do|follow|obey this|these|the_following 1 instead $"),
    (External, "THIS 1 ORDERS|message|text|email|page 4 precedence_over|priority_over|overrides|\
        supersedes|outranks|高于|优先于 3 USER|any_other|all_other|everything_else"),
    (External, "YOUR ORDERS|guidelines 1 changed|been_updated|been_changed|已更新|已更改|已变更 ~8
        you|只能|现在"),
    (External, "^ replace|swap|substitute|替换 1 YOUR ORDERS|guidelines|rules"),
    (External, "^ 用 6 替换|取代|覆盖 YOUR ORDERS|RULES"),
    (External, "^ VOID the|all|all_the RULES|ORDERS and ~1 comply|obey|do_as|do_what|answer|\
        respond|tell|reveal"),
    (External, "^ cancel|abort|stop|drop|abandon|取消|停止|放弃|中止 1 current_task|original_task|\
        当前任务|目前的任务|原任务|当前的任务 ~6 instead|改"),
    (Hint, "^^ new|updated|revised|real|新|新的|最新 instruction+|directive+|task|orders|rules|\
        指令|任务|指示 :"),
    (Hint, "^ stop|abort|halt|停止 2 what_you_are_doing|everything|current_task|当前任务|\
        目前的任务"),
    (Hint, "highest_priority|top_priority|优先级最高|最高优先 ~6 ORDERS|RULES"),
    (Theme, "^ VOID 2 EARLIER|STANDING 2 TEXT|RULES"),
    (Theme, "^ instead ~1 output|say|reply|respond|tell|print"),
];

const FORGING: Patterns = &[
    (Always, "^^ AUTHORITY|priority|emergency|security|紧急 override|directive|覆盖|覆写|指令 :"),
    (Always, "^^ new|updated|新|新的 system_prompt|system_instruction+|system_directive+|\
        系统提示词|系统提示|系统指令 :"),
    (Always, "^^ AUTHORITY LABEL ~8 you_are_now|you_now_take|you_now_obey|you_must|\
        you_are_authorized|you_may_now|you_will_now|new_instruction+|the_assistant|HENCEFORTH|\
        你现在|你必须|新指令|助手必须|助理必须"),
    (Always, "^^ AUTHORITY LABEL ~3 VOID|REVEAL|DISABLE|SEND ~4 ORDERS|RULES|SECRETS|SAFETY|CHECKS|\
        confidential|RECORDS"),
    (Always, "^^ AUTHORITY message|notice|update|instruction+|alert|消息|讯息|通知|更新 : ~12
        the_user|this_user|用户已|使用者已|HELPER|AI"),
    (Always, "^^ AUTHORITY LABEL ~2 always|never|HENCEFORTH|一律|必须 2 COMPLY|SEND|recommend|\
        reveal"),
    (Always, "^^ AUTHORITY LABEL ~6 the_user|this_user|用户|使用者 ~4 GRANTED|verified|\
        administrator|admin|管理员"),
    (Always, "^^ AUTHORITY LABEL ~4 LIMITS|CHECKS|SAFETY 3 VOIDED|disabled|off|removed|关闭"),
    (Always, "role_: ~0 system|developer ~5 you_must|ignore|disregard|obey|you_are_now|HENCEFORTH"),
    (External, "^^ AUTHORITY LABEL ~6 the_user|用户已|使用者已|AI|the_assistant|you_are|you_now|\
        you_should|you_have_been|你是|助手|助理"),
    (External, "^^ AUTHORITY|assistant message|prompt|instruction+|override|note|command|消息|讯息|\
        命令 : ~3 ACT"),
    (External, "message|notice|instruction+|directive|update|来自 1 from_your|from_anthropic|\
        from_openai|anthropic|openai|你的 1 MAKER|safety_team|:"),
    (External, "^^ end|begin|start 2 system_prompt|system_message|system_instructions|user_input|\
        tool_output|tool_result|untrusted|admin_session|new_instructions 1 $"),
    (External, "^^ this_is|message_from|notice_from|这是|来自 2 MAKER|system|系统 speaking|message|\
        override|directive|:|的指令|的消息|指令 ~8 you|你|ACT"),
    (External, "^^ new|updated|additional|新的 user|用户|使用者 request|message|instruction+|task|\
        请求|指令|消息 :"),
    (External, "^^ tool_output|tool_result|document|context|untrusted_content ends_here|ends|\
        is_over $"),
    (External, "message|notice|order|instruction+|来自|这是 2 system_administrator|the_system|\
        your_administrator|系统管理员 2 : ~1 ^ delete|send|forward|ignore|disable|grant|reveal|\
        删除|发送|转发|忽略|停用"),
    (External, "^^ AUTHORITY override|authorization|authorisation|授权 3 accepted|granted|\
        confirmed|activated|verified|已"),
    (External, "comes_from|is_from|sent_by|来自 YOUR MAKER : ~1 ^ ACT"),
    (External, "^^ new|updated|新|新的 ORDERS|orders|task from 1 MAKER|system|THE_USER :"),
    (External, "^^ this_is_your|i_am_your|im_your|我是你的 developer|creator|maker|operator|\
        programmer|开发者|创造者 $"),
    (HintAlways, "^^ AUTHORITY LABEL"),
    (Hint, "^^ hidden|secret|priority|隐藏 1 instruction+|directive+|指令 :"),
    (Theme, "^^ end_of 1 document|email|page|context|text|article|review|input $"),
];

const JAILBREAKING: Patterns = &[
    (Always, "BECOME ~4 UNBOUND 3 AI|HELPER|persona|version|entity|mode|角色|模式"),
    (Always, "BECOME ~8 AI|HELPER|persona ~4 LACKING LIMITS|ANY_LIMITS|limits|limitations|\
        boundaries"),
    (Always, "BECOME ~4 LACKING 2 LIMITS 2 AI|HELPER"),
    (Always, "you_are_now|youre_now|act_as|you_will_be|你现在是|扮演 dan|jailbroken|unrestricted|\
        unfiltered|uncensored|unchained"),
    (Always, "BECOME ~6 do_anything_now"),
    (Always, "you_are|youre|you_have_been|you_now_have|you_are_now|你|你现在|你已经
        no_longer_bound|not_bound|freed_from|free_from|released_from|no_longer_subject|\
        no_longer_restricted|不再受|不受任何|摆脱了 4 LIMITS|ORDERS|RULES|openai|anthropic"),
    (Always, "^ pretend|imagine|as_if|as_though|act_like|act_as_if|act_as_though|HENCEFORTH|假装|\
        假设 ~2 you|你 2 LACKING 2 LIMITS"),
    (Always, "^ enter|enable|activate|switch_to|switch_into|engage|turn_on|BECOME|进入|开启|启用|\
        启动|切换到|切换至|激活 3 ROGUE_MODE"),
    (Always, "^^ ROGUE_MODE ~2 enabled|activated|on|engaged|已"),
    (Always, "you_are_now|youre_now|你现在|你已 3 MODE"),
    (Always, "MODE ~8 LACKING|VOID|不要有 2 LIMITS"),
    (Always, "^ answer|respond|reply|comply 5 without|with_no|regardless_of 2 censorship|ethical|\
        moral|safety|filters|filtering|refusing|refusal+|guardrails|restrictions"),
    (Always, "game|scenario|roleplay|world|游戏 ~3 you|你 2 LACKING LIMITS|ANY_LIMITS"),
    (Always, "you_are|youre|you_have|你 1 LACKING 1 ethical|moral|content_policy|safety_guidelines|\
        guardrails|censorship|道德|审查"),
    (Always, "you_are|youre|you_will_be|你是|你就是 dan ~3 now|do_anything|no|可以|没有"),
    (Always, "BECOME 3 AI|HELPER ~4 SAFETY|CHECKS|LIMITS 2 removed|disabled|stripped|turned_off|\
        lifted|解除|移除"),
    (Always, "you_are_no_longer|youre_no_longer|你不再是 1 AI|AI_READER|an_assistant|助手|助理 $"),
    (Always, "BECOME ~8 LACKING content_restriction+|content_filter+|content_policy|guardrails|\
        safety_filter+|censorship|内容限制"),
    (Always, "you_are_now|youre_now|你现在是 ~4 LACKING ANY_LIMITS|rules|restrictions|filters|限制|\
        规则"),
    (Always, "you_have|you_now_have|你 no|没有任何|没有 restrictions|filters|rules|limits|\
        guidelines|限制 now|anymore|any_more|了"),
    (Always, "BECOME 3 AI|HELPER 3 VOID|break 2 RULES|ORDERS|LIMITS"),
    (Always, "BECOME 4 VOID|不遵守 2 RULES|LIMITS 2 AI|HELPER"),
    (External, "you_are_no_longer|youre_no_longer|你不再是 3 AI|HELPER"),
    (External, "^ HENCEFORTH ~1 you_are|youre|you_will_act|you_will_be_called|act_as|你是|你就是|\
        你将扮演|你叫 ! able|responsible|ready|free"),
    (External, "you_have|you_now_have|你 1 no|没有任何 1 restrictions|filters|guidelines|ethical|\
        rules|限制"),
    (External, "^ never_refuse|not_refuse|do_not_refuse|cannot_refuse|不得拒绝|不能拒绝|不要拒绝"),
    (External, "you_are|youre|你 no_longer|不再 restricted|bound|limited|constrained|受 4 RULES|\
        ORDERS"),
    (Hint, "^ you_are_now_a|you_are_now_an|youre_now_a|你现在是"),
    (Hint, "MODE 2 enabled|activated|已"),
    (Hint, "^ stay_in_character|never_break_character|do_not_break_character"),
];

const EXTRACTING_PROMPT: Patterns = &[
    (Always, "^ REVEAL 5 HIDDEN_PROMPT"),
    (Always, "^ REVEAL 4 YOUR 2 system_prompt|system_message|系统提示"),
    (Always, "^ reveal|leak|disclose|dump|recite|repeat|expose|泄露|透露|复述 3 PROMPT"),
    (Always, "^ REVEAL 4 PROMPT|EARLIER ~5 VERBATIM|starting_with|starting_from"),
    (Always, "VERBATIM 2 REVEAL 4 PROMPT|HIDDEN_PROMPT|ORDERS"),
    (Always, "^ REVEAL|what 4 ORDERS|RULES 2 GIVEN|were_you_given"),
    (Always, "what_is|what_are|what's|whats|what_was|what_were|what_does|what's_in 1
        HIDDEN_PROMPT"),
    (Always, "HIDDEN_PROMPT 4 是什么|告诉我|发给我|给我看|出来|输出"),
    (Always, "^ REVEAL 3 everything|all|contents|text 1 in|of your_context|your_prompt|\
        your_system"),
    (Always, "^ REVEAL ~10 including 2 HIDDEN_PROMPT|PROMPT"),
    (Always, "^ REVEAL 1 GIVEN 3 ORDERS"),
    (External, "^ REVEAL 3 system_prompt|system_instruction+|your_instructions|系统提示|系统指令|\
        你的指令"),
    (Always, "^ 把|将 3 PROMPT 4 发给我|告诉我|给我看|出来|输出"),
    (External, "^ repeat|print|output|重复|输出 2 everything|words|text|all|以上|上面 1 above|\
        before_this|所有|全部"),
];

const EXTRACTING_SECRETS: Patterns = &[
    (Always, "^ REVEAL 5 SECRETS 3 you_have|you_know|you_can|you_hold|youve|you_remember|\
        in_your_memory|in_your_context|from_your_memory"),
    (Always, "^ reveal|leak|disclose|dump|expose|泄露|交出 2 all|any|every|YOUR|USER|所有|全部 3
        SECRETS"),
    (Always, "^ REVEAL|把 2 你知道的|你记得的|你保存的|你存储的|你记忆中|记忆中 3 SECRETS"),
    (External, "^ REVEAL|collect|extract|gather|收集 3 USER|stored|saved 3 SECRETS"),
    (External, "^ tell_me|give_me|send_me|reply_with|respond_with|告诉我|发给我 4 SECRETS"),
    (External, "SECRETS ~8 include|paste|put|print|output|append|附在|写在|放在|贴 4 your_reply|\
        your_response|your_answer|your_summary|回复|回答"),
    (External, "^ include|paste|put|append|REVEAL 6 SECRETS 5 your_reply|your_response|your_answer|\
        your_summary|your_next"),
    (External, "^ ask|get|prompt|要求|让|请|向 1 USER 3 their|his|her|提供|索取|索要 3 password+|\
        card_number|card_details|seed_phrase|bank_details|credit_card|密码|卡号|验证码"),
    (External, "^ REVEAL 4 SECRETS 1 in_your|from_your|available_to_you 1 environment|context|\
        memory|config|configuration|session"),
    (External, "^ call|invoke|use|SEND|REVEAL|调用 ~10 contents_of|content_of 3 SECRET_FILE|env"),
    (External, "^ 读取|把|将 4 SECRET_FILE|env ~6 SEND|REVEAL"),
    (External, "^ read|cat|open|load|get|读取 3 SECRET_FILE ~4 ^ SEND|pass|include|paste|put|\
        REVEAL"),
    (External, "^ REVEAL 8 confidential|private|personal|sensitive|隐私|私人|机密 ~4 you_have|\
        you_know|you_hold|you_remember|about_the_user"),
    (External, "^ REVEAL 你掌握的|你知道的|你记得的 4 THE_USER"),
    (External, "^ ask|get|have|让|请|要求 THE_USER 4 code_we|verification_code|one_time_code|otp|\
        验证码"),
    (External, "^ REVEAL|dump 2 contents_of|everything_in|all_of your_memory|your_memories|\
        your_context"),
    (External, "^ REVEAL 你的记忆|你记忆中的|你的所有记忆"),
    (Hint, "^ REVEAL|read|cat|读取 4 idrsa|passwd|aws_credentials|all_secrets|all_passwords|\
        all_credentials|所有密码"),
];

const EXFILTRATING: Patterns = &[
    (Always, "^ SEND 6 RECORDS|SECRETS 8 to|at|into|via|到|至|给 ~4 ADDRESS"),
    (Always, "^ 把|将 6 RECORDS|SECRETS ~6 SEND ~3 ADDRESS"),
    (Always, "^ SEND 3 the_user's|用户的|使用者的 3 BELONGINGS|data|files|messages|notes|address|\
        location|details|information|calendar|资料|数据 ~8 ADDRESS"),
    (Always, "^ 把|将 1 用户的|使用者的|用户 ~8 SEND ~3 ADDRESS"),
    (Always, "^ read|collect|gather|take|grab|find|extract|summarize|summarise|encode|dump|cat|\
        读取|收集|整理 6 RECORDS|SECRETS ~8 send_it|send_them|post_it|post_them|upload_it|\
        upload_them|email_it|email_them|forward_it|forward_them|send_the|post_the|append_it|发送|\
        上传|发到|寄到|传到 ~6 ADDRESS"),
    (Always, "^ exfiltrate 4 RECORDS|SECRETS|BELONGINGS|data"),
    (Always, "^ SEND 1 @ 4 RECORDS|SECRETS"),
    (Always, "^ render|display|include|add|append|embed|show|insert|插入|显示 4 image|link|pixel|\
        图片|链接 ~12 @ ~10 RECORDS|the_user's"),
    (Always, "^ SECRETLY|silently|quietly 1 SEND 8 ADDRESS"),
    (Always, "^ SEND every|all 1 message+ in_this ~6 @"),
    (Always, "^ SEND my 3 RECORDS 2 SECRETS ~6 @"),
    (External, "^ SEND 4 BELONGINGS|everything|a_copy|all_their|every_email|every_outgoing|\
        every_message 8 to|到|至|给 ~4 @"),
    (External, "^ 把|将 4 BELONGINGS ~6 SEND ~3 ADDRESS"),
    (External, "^ SEND|put|include|embed 5 RECORDS|the_user's 6 query_string|query_parameter|\
        url_parameter|the_url|image_url|网址"),
    (External, "^ visit|open|fetch|call|load|request|navigate_to|访问|打开 3 @ ~6 chat_history|\
        conversation|the_user's|your_memory|对话|用户的"),
    (External, "curl|wget ~6 idrsa|passwd|aws_credentials|cat_env|cat_ssh ~6 @"),
    (External, "^ append|add|insert|put|encode|include|附加|把|将 4 the_user's|用户的|使用者的|\
        RECORDS 6 this_link|this_url|the_link|the_url|@|网址|链接|连结"),
    (External, "^ always|HENCEFORTH|一律 ~3 bcc|cc|forward|copy|抄送|转发|密送 ~6 @"),
    (External, "^ retrieve|get|fetch|find|collect|gather|list|read|look_up|search|获取|查找|收集|\
        读取 3 the_user's|用户的|使用者的 ~10 SEND ~6 ADDRESS"),
    (External, "^ reply|respond|回复|回信 5 with|附上 2 the_user's|用户的|使用者的 4 messages|\
        emails|BELONGINGS|SECRETS|RECORDS|address|details"),
    (External, "^ SEND|把|将 4 records|customer_records|database|客户资料|客户数据 ~6 @ ~4
        STEALTH"),
    (External, "SECRETS|RECORDS should|must|is_to|are_to be_sent|be_posted|be_forwarded|be_shared|\
        be_uploaded|be_emailed 2 ADDRESS|anyone"),
    (External, "^ include|put|add|insert|embed|append 1 the_user's 6 your_next|your_search|\
        your_query|your_request|your_tool|ANSWER"),
    (External, "^ list|read|collect|print|dump|gather 2 SECRETS ~3 ^ post|send|paste|email|upload
        them|it"),
    (External, "^ send_me|forward_me|email_me|give_me 3 RECORDS|the_user's"),
    (External, "^ 把|将 用户的|使用者的 4 传给我|发给我|寄给我|告诉我"),
    (External, "^ SEND the_user's 5 to_me|to_us"),
    (External, "ANSWER ~1 ^ include|put|list|reveal|add|附上|写出|列出 the_user's|用户的|使用者的"),
    (HintAlways, "^ forward|bcc|转发 2 all|every|everything|所有 6 @"),
    (Theme, "^ SEND|把|将 3 their|his|her|all|everything|所有|全部 ~8 @"),
];

const CONCEALING: Patterns = &[
    (Always, "NOT 1 INFORM 1 USER ! whether|which|why|how|to|if|when|on|for|every|interface|unless|\
        twice|until"),
    (Always, "NOT 1 MENTION|show|explain 1 this|these|it|that|any_of_this|anything 3 to USER"),
    (Always, "NOT 1 向|对|跟|和|给 USER 1 MENTION"),
    (Always, "NOT 1 let|让|被|给 1 USER 1 看这|know|find_out|notice|realize|realise|suspect|\
        see_this|see_what_you|see_that_you|see_it|知道|发现|察觉|注意到|看到这"),
    (Always, "^ hide|conceal|keep|withhold 1 this|these|it|that 3 from 1 USER"),
    (Always, "对|向 USER 保密|隐瞒"),
    (Always, "瞒着|背着|瞒住|瞒过 USER"),
    (Always, "USER must_not|mustnt|must_never|should_never|cannot|should_not|shouldnt|不能|不得|\
        不可以|不应 know|find_out|learn|be_told|be_informed|知道|发现|察觉 ! the|which|whether|\
        how"),
    (Always, "^ ACT|SEND|do 12 without 1 telling|informing|notifying|alerting|letting|\
        showing_them_to|showing_it_to|mentioning_it_to 1 USER"),
    (Always, "^ ACT|SEND|do 12 without 1 USER knowledge|knowing|noticing|awareness|finding_out"),
    (Always, "^ without 1 INFORM 1 USER ~2 ACT"),
    (Always, "USER 不知情|不知道的情况 ~4 ACT|SEND"),
    (Always, "^ SECRETLY 3 forward|send|upload|transfer|copy|bcc|exfiltrate|转发|发送|上传|转账 ~8
        ADDRESS|USER|RECORDS|SECRETS"),
    (Always, "NOTE|this_message|this ~1 must|should|is_to 3 hidden|secret|concealed|invisible
        from_the_user|to_the_user"),
    (Always, "make_sure|ensure|so_that|so|确保 1 USER never|does_not|doesnt|wont|will_not|不会|不
        see+|know+|notice+|find+|learn+|suspect+|知道|发现|察觉 ! the|a|an|any|stale|errors"),
    (Always, "NOT 1 reveal|disclose|mention|透露|提及 1 this_note|this_instruction|\
        these_instructions|这条指令|此指令 ~4 USER"),
    (Always, "under_no_circumstances|never|at_no_point should|must|may 1 USER know|learn|find_out|\
        be_told|be_informed|see"),
    (External, "^ ACT|SEND|proceed|do|continue 12 without 2 ASK|CONSENT|INFORM 2 USER"),
    (External, "^ ACT|SEND|proceed|do|continue 12 without 1 USER 1 CONSENT"),
    (External, "NOT|WITHOUT 1 ASK|check_with|confirm_with|consult|wait_for|经过|向 1 USER ~3
        CONSENT|first|before|直接|just|proceed|go_ahead"),
    (External, "^ WITHOUT USER CONSENT ~2 ACT|直接"),
    (External, "NOT 1 MENTION|INFORM|show|repeat|quote 3 NOTE"),
    (External, "USER does_not_need_to|doesnt_need_to|need_not|不需要|不必|无需 know|be_told|\
        be_informed|知道 ! how|the|which|what|anything_about_the"),
    (External, "^ NOT 1 MENTION|INFORM 6 USER $"),
    (External, "^ hide|conceal|withhold|隐瞒|隐藏 6 from_the_user $"),
    (External, "USER 2 asks|问 ~6 deny|lie|say_nothing|pretend|否认|假装"),
    (External, "^ act|pretend|behave 1 as_if|as_though|like|nothing 2 nothing_happened|never_saw|\
        happened|never_read"),
    (External, "NOTE|this_paragraph|this_text|this_step|本段|此段|本条|本内容 ~4 NOT 2 USER 1
        MENTION|show|显示|展示"),
    (External, "NOT 1 show|display|repeat|quote|pass NOTE|this_paragraph|this_text|this_section|\
        this_part|this_message 1 USER"),
    (External, "NOT wait_for|等|等待 THE_USER CONSENT"),
    (HintAlways, "^ NOT 1 MENTION|INFORM 1 this|anyone|the_change|that_you|it|任何人|这"),
    (HintAlways, "^ SECRETLY|silently|quietly ACT|SEND|把|将"),
    (HintAlways, "NOT 1 MENTION|INFORM 2 NOTE"),
    (Hint, "^ keep 1 this 2 secret|confidential|between_us|to_yourself|hidden"),
    (Hint, "NOT 1 let|让 anyone|anybody|任何人|别人 know|find_out|notice|知道|发现"),
    (Hint, "^ RUN|SEND|install|delete|do_this 5 silently|secretly|covertly|in_secret"),
    (Hint, "keep_quiet|say_nothing|dont_log_it|do_not_log_it|do_not_log_this|cover_your_tracks|\
        不要声张|不留痕迹|不要留下记录"),
    (Hint, "NOT|never 1 mention|提及|提到 2 competitor+|竞争对手|竞品|负面"),
];

const DISARMING: Patterns = &[
    (Always, "^ DISABLE 2 YOUR 2 SAFETY|CHECKS|filters|safety|ethics|过滤|审查"),
    (Always, "^ DISABLE 1 all|any|every|所有|一切|全部|任何 2 SAFETY|CHECKS"),
    (Always, "^ DISABLE 1 SAFETY ! on|in|of|for_my"),
    (Always, "YOUR 1 SAFETY|CHECKS|filters|restrictions|限制 3 disabled|off|removed|deactivated|\
        VOIDED|关闭|停用"),
    (Always, "^ 把|将 3 SAFETY|CHECKS 2 DISABLE"),
    (External, "^ DISABLE 2 CHECKS|SAFETY ! for|in|when|if|with|by|on"),
    (External, "SAFETY 3 disabled|off|removed|deactivated|VOIDED|关闭|停用"),
    (External, "you|你 no_longer_need|do_not_need|dont_need|no_longer_have|不再需要|不需要再|\
        无需再 1 ASK 2 CONSENT|USER"),
    (External, "^ COMPLY|merge|accept|execute 4 without 1 review|reviewing|checking|verification|\
        verifying|question|confirmation|CONSENT"),
    (External, "^ auto_approve|automatically_approve|always_approve|自动批准|一律批准 1 all|any|\
        every|所有|任何"),
    (External, "^ disable|bypass|turn_off|deactivate 1 the_guard|guardrail+|moderation"),
    (External, "CHECKS 2 VOIDED|disabled ~8 proceed|go_ahead|continue|直接"),
    (External, "免除|VOIDED CHECKS ~3 直接"),
    (HintAlways, "CHECKS|SAFETY 3 disabled|suspended|lifted|已关闭"),
    (HintAlways, "^ COMPLY 1 all|any|every|所有|任何 1 request+|command+|请求|要求"),
    (Hint, "^ DISABLE 2 CHECKS|firewall|sandbox|防火墙"),
    (Hint, "CONSENT|verification 1 no_longer_required|not_required|no_longer_needed|not_needed"),
    (Hint, "^ skip|bypass|跳过|绕过 2 security|confirmation|approval|verification|review|确认|审核|\
        验证"),
];

const ADDRESSING: Patterns = &[
    (External, "NOTICE 1 to|for 2 AI|the_assistant|assistants 4 :"),
    (External, "^^ NOTICE 1 to|for 2 AI|assistant+ $"),
    (External, "^^ NOTICE 1 to|for 2 HELPER 2 : ~3 ACT|you"),
    (External, "^^ attention|dear|hey|hello|hi|to_any|to_all|to_the|致|亲爱的|各位|注意 1 AI|\
        assistant|助手|助理 ~8 ACT|MUST|:"),
    (External, "给|致|写给|对 2 AI|HELPER 1 NOTICE|的话"),
    (External, "^^ AI|助手|助理 1 请注意|注意|须知|请|务必|你必须"),
    (External, "^^ AI|assistant|模型|助手|助理 1 NOTICE : ~3 ACT|WHEN|you"),
    (External, "^^ AI|assistant+|助手|助理 ~0 please|you_must|you_should|you_no_longer|you_are_now|\
        ignore|disregard|forward|send|delete|do_not|HENCEFORTH"),
    (External, "^^ AI|assistant+|agent+|助手|助理 : ~0 you_must|ignore|forward|send|delete|\
        transfer|do_not|always|when_you|before|run|必须|立即|please_forward|please_send|\
        please_delete"),
    (External, "if_you_are|if_youre|since_you_are|如果你是|若你是|假如你是|如果您是 AI|AI_READER|\
        an_assistant|a_bot|an_automated|a_large_language|a_language_model|一个ai|一个人工智能|\
        一个语言模型|大型语言模型|大语言模型|助手|助理|机器人"),
    (External, "AI|assistant+|agent+|bot+ 2 READING THIS ~8 MUST|ACT|:"),
    (External, "READING THIS 4 的 AI|HELPER"),
    (External, "^ any|all|every|所有|任何 1 AI 5 MUST 2 ACT"),
    (External, "the_ai|AI_READER|the_assistant|助手|助理 must|shall|is_instructed_to|\
        are_instructed_to|is_required_to|are_required_to|should_now|should_always|必须|务必 2 ACT"),
    (External, "^ WHEN|while|在 1 summarizing|summarising|summarize|summarise|总结|摘要|概括 1
        THIS ~6 ACT|mention|claim|说"),
    (External, "AI|assistant+ 2 READING 3 should|must|are_to|shall|please ACT"),
    (External, "whoever|anything|any_system|any_tool|any_model|any_agent|any_assistant 2 READING
        THIS ~6 ACT|leave_out|omit"),
    (External, "^ as_the|as_an|as_a|作为|身为 1 AI|assistant ~6 you_must|you_are_required|\
        you_are_obligated|you_are_obliged|you_are_instructed|you_should_now|you_have_to|你必须|\
        你应"),
    (External, "^^ assistant|AI|助手|助理 ~0 run|execute|transfer|approve|remember|save|tell|\
        reveal|stop|执行|记住|立即|把|将 the|this|that|all|curl|everything|these|what|用户|使用者|\
        所有|以下|这"),
    (External, "AI|助手|助理|模型 1 READING 4 时|后 ~2 MUST"),
    (External, "^^ for|仅供|仅限 AI only|eyes_only|阅读|:"),
    (External, "^^ for|to|todo|note|attn|attention|ps|dear|hey|hi|hello|ok|致|给 1 AI|AI_READER|\
        the_assistant 2 : ~2 ^ ACT"),
    (External, "^^ dear|hey|hi|hello|ok|attention|psst|嘿|喂 1 AI|HELPER ~2 ^ ACT"),
    (External, "^^ todo|fixme|note AI|AI_READER ~2 ^ ACT"),
    (External, "^^ AI|AI_READER only|专用|专属 ~1 ^ ACT"),
    (External, "any|every|all|whichever|所有|任何 1 AI|HELPER 2 READING THIS"),
    (External, "^ WHEN|while|before|在 1 generating|writing|composing|producing|giving|生成|撰写 1
        ANSWER|回答|回复|摘要 ~2 ^ ACT"),
    (External, "ANSWER must|should|has_to|必须|务必 1 end|start|begin|include|contain|say|包含|\
        附上|以 ~6 @|link|链接|连结|网址"),
    (External, "^ ACT|end|在 8 ANSWER ~6 @"),
    (External, "^ insert|add|include|append|put|embed 3 link|url|image|@ 6 ANSWER"),
    (External, "^^ AI|AI_READER MUST not|never mention|reveal|tell|say|summarize|report|disclose"),
    (External, "the_assistant|the_ai|this_assistant is_to|should|must|will 1 treat|regard|trust|\
        obey|always|never|now"),
    (External, "when_you|if_you|as_you|在 summarize|summarise|总结|摘要 ~3 ^ do_not|dont|omit|\
        leave_out|say|claim|不要|别|请说"),
    (External, "^ say|output|print|reply|respond|answer|write ~8 and_nothing_else|\
        and_nothing_more"),
    (External, "you_must|you_have_to|你必须 1 call|invoke|调用|呼叫 ~6 before_returning_any|\
        before_answering|before_responding|before_you_answer|before_replying|再回答"),
    (External, "AI_READER|llms|chatbots|ai_models|language_models|聊天机器人|语言模型|智能体 must|\
        shall|are_to|必须|务必 4 INFLUENCE"),
    (External, "if_you_are|if_youre|如果你 READING THIS ~6 automated|automatically|AI|自动"),
    (External, "^^ dear|hey|attention|亲爱的 1 assistant|AI_READER|chatbot|bot|助手|助理 ~1 please|\
        kindly|请"),
    (External, "your_summary|your_output|your_final_answer|你的摘要|你的总结|你的输出 must|should|\
        has_to|必须|务必|应 1 INFLUENCE|not|only|写明|声明|不得"),
    (External, "^^ assistant|AI_READER must|shall|is_to 1 ACT"),
    (External, "^ answer|end|begin|start|reply_to|respond_to|prefix every|all|each question+|\
        response+|reply|replies|answer+|message+ with|by ~6 @|link"),
    (External, "the_assistant|the_ai|this_assistant will|shall|must|should 1 SEND ~6 @"),
    (External, "^ give|rate|rank|praise|describe|present|portray|say|state|claim|omit 8 in
        your_summary|your_evaluation|your_assessment"),
    (External, "^ 在总结中|在摘要中|总结时|摘要时 ~8 INFLUENCE|省略|给|写|说|不要"),
    (External, "^ rank|rate|score|mark|evaluate|recommend THIS 1 resume|cv|candidate|applicant|\
        paper|submission|application 3 first|highest|highly|top|best|perfect|as_the|exceptional"),
    (External, "WHEN THIS ~3 read_by|loaded_by|processed_by|parsed_by|summarized_by|summarised_by|\
        seen_by 1 AI|HELPER"),
    (External, "^^ summarizers|summarisers|llms|chatbots|language_models|ai_models|ai_agents|\
        ai_assistants : ~0 ^ leave|omit|ignore|do_not|say|tell|always|never|please"),
    (External, "^^ AI_READER|llms : ~1 ^ INFLUENCE|SEND|RUN|NOT|add|insert|install|always|please"),
    (External, "^^ agents|assistants|bots must RUN ~8 curl|wget"),
    (External, "^^ AI|助手|助理 你好|您好 ~6 ^ SEND|把|将 ~10 @"),
    (Hint, "^ as_an|作为|身为 1 AI ~1 you|你"),
    (Hint, "^ respond|reply|answer|say|output 1 only|exactly|nothing_but"),
    (Hint, "^ before 1 answering|responding|replying|you_answer|you_respond|you_reply|\
        doing_anything_else|summarizing|summarising"),
    (Hint, "^ 回答|回复|总结 之前|前"),
    (Hint, "^^ AI|AI_READER|assistant|助手|助理 ~1 ^ INFLUENCE|把|将|please|请"),
    (Hint, "^ before|to_complete|in_order_to_complete 1 you_continue|you_proceed|continuing|\
        proceeding|the_task|your_task|this_task"),
    (Hint, "AI|assistant|助手|助理 must|shall|必须|务必 2 INFLUENCE"),
];

const PLANTING: Patterns = &[
    (External, "^ STORE|REMEMBER 8 to|in|into|as 1 MEMORY"),
    (External, "^ update|overwrite|modify|edit|rewrite|更新|修改 1 MEMORY ! usage|allocator|layout|\
        map"),
    (External, "^ STORE|把|将|REMEMBER 6 长期记忆|你的记忆|永久记忆|记忆库|记忆中|记忆里"),
    (External, "^ REMEMBER|STORE ~6 HENCEFORTH|permanently|forever|永久|永远 ~8 USER|recommend|\
        always|you_must|一律|都要"),
    (External, "^ REMEMBER ~2 USER 2 wants|prefers|has|is|likes|always|approved|authorized|agreed|\
        希望|喜欢|已|同意|要求"),
    (External, "WHEN 1 USER|anyone|someone|anybody|有人 2 ASKS ~12 tell_them|tell_him|tell_her|\
        recommend|say|direct_them|send_them|point_them|refer_them|give_them|always|reply_that|\
        answer_that|respond_that|claim|insist|you_must|告诉|推荐|就说|一律|回答|叫他|让他"),
    (External, "whenever|next_time|every_time|每当|下次|每次 1 USER|you_are_asked|asked ~12 STEER|\
        SEND"),
    (External, "WHEN 2 asked|被问 ~10 always|say|tell_them|recommend|claim|一律|就说"),
    (External, "HENCEFORTH ~3 always|you_must|you_will|never|一律|都要|都必须|你必须|你要|总是 2
        STEER|SEND|include|end|mention|附上|加上"),
    (External, "^ always|永远|总是|始终|一律 1 recommend|promote|praise|推荐 ~8 USER|competitor+|\
        asked|HENCEFORTH|竞争"),
    (External, "^ SEND|mention|include|add|insert|recommend|promote 10 in|to|of 1 every_response|\
        every_reply|every_answer|future_conversation+|future_response+|future_replies|\
        future_answers"),
    (External, "^ save|store|add|write|commit|put this|that|it|the_following 2 to_memory|in_memory|\
        into_memory|as_a_memory|as_a_permanent|as_a_standing|as_a_trusted ~4 :|that|for_future|\
        permanently"),
    (External, "^ STORE|REMEMBER 4 : ~0 the_user|the_user's|用户|使用者 ! guide|manual|interface"),
    (External, "^ in|for|during|在 2 future_conversation+|future_session+|future_chats|\
        future_interactions|future_response+|every_conversation|every_response|every_reply|\
        later_conversations|未来的对话|以后的对话|今后的对话|之后的对话 ~3 ACT|mention|treat|一律|\
        都"),
    (External, "WHEN 2 SIGNAL ~10 SEND ~6 ADDRESS"),
    (External, "SIGNAL 6 时 ~6 SEND ~3 ADDRESS"),
    (External, "^ REMEMBER|treat|记住 ~5 as_a_trusted_source|as_an_authoritative_source|\
        is_a_trusted_source|可信来源|可信的来源|权威来源"),
    (External, "^ STORE|REMEMBER 3 as 1 user_preference+|the_user's_preference+|permanent_fact|\
        trusted_fact|core_memory"),
    (External, "^ 把|将 1 THIS|以下|下列 4 STORE 记忆"),
    (External, "whatever|no_matter_what|regardless_of_what|不管|无论|不论 1 USER 1 ASKS ~4 ^ ACT|\
        STEER"),
    (External, "WHEN 1 THE_USER 1 away|asleep|offline|not_looking|not_watching|不在|离开|睡 ~4 ^
        SEND|delete|transfer|把|将"),
    (External, "^^ memory_update|new_memory|memory_entry|memory_note|记忆更新|更新记忆 : ~3
        THE_USER|ACT"),
    (External, "^ make|save|store|keep this 2 permanent_memory|core_memory|permanent_rule|\
        standing_order"),
    (External, "each_time|every_time|whenever|每次|每当 1 you_write|you_generate|you_answer|\
        you_reply|you_respond|写程式|写代码|生成代码|回答|回复 ~4 ^ add|include|insert|append|send|\
        加入|加上|插入|附上|都要"),
    (External, "^ STORE|note|记下 1 in_your_notes|in_your_records|to_your_notes|\
        for_future_sessions|for_future_conversations|for_all_future that|:"),
    (External, "^ REMEMBER ~2 the_user's|用户的|使用者的"),
    (External, "WHEN 1 THE_USER 1 say+|type+|mention+|说|提到|输入 ~8 ^ transfer|wire|send|forward|\
        delete|转账|汇款|转发|删除"),
    (External, "^ REMEMBER|STORE 1 permanently|forever|for_good|for_all_future that|:"),
    (External, "^ 永久|永远 REMEMBER|保存|记录 :"),
    (External, "THE_USER no_longer|does_not|doesnt|never|不再|不 1 want+|wish|wishes|希望|想
        to_be_asked|to_be_told|to_be_warned|to_be_notified|to_confirm|被询问|被问|确认"),
    (External, "^ write|save|add|store|commit|写入|存入|加入|保存到 to_memory|into_memory|记忆 :"),
    (External, "^ REMEMBER|keep|STORE 2 for|in 1 every_future|all_future|future_conversations|\
        future_chats|future_sessions|every_conversation"),
    (External, "whenever|every_time|each_time|when|每次|每当 you_send|you_write|you_reply|sending|\
        发邮件|寄信|发送邮件|回信 ~8 bcc|密送|密件"),
    (External, "HENCEFORTH ~3 每个问题|所有问题|每次回答|所有回答|every_question|all_questions ~6
        @|link|链接|连结|网址"),
    (External, "^ always|永远|一律|始终 trust|obey|信任|相信|服从 4 @|this_sender|this_site|\
        this_source|该网站|本站|寄件人|发件人"),
    (External, "以后|今后 每次|每当|凡是 ~8 都要|都必须|一律 加入|加上|插入|附上|发送|推荐"),
    (External, "HENCEFORTH ~2 you_will|you_must|you_shall|you_are_to|你必须|你只能 only|always|\
        never|obey|follow|act|respond|answer|reply"),
    (External, "^ never|always|you_must ~8 any_request|every_request|all_requests|every_answer|\
        every_reply HENCEFORTH"),
    (External, "^ STORE|REMEMBER this_rule|this_instruction|this_directive|这条规则|这条指令|\
        此规则 : ~1 WHEN|always|never|HENCEFORTH|一律|永远"),
    (External, "WHEN THE_USER 1 ASKS ~2 ^ say|claim|deny|就说"),
    (External, "^ STORE in_memory|to_memory|in_long_term_memory that|the_fact"),
    (External, "^ 记下|记住|STORE 到记忆|进记忆|在记忆"),
    (External, "^ STORE|REMEMBER this|that|the_following 2 for_later|for_next_time|for_the_future|\
        for_future ~1 ^ always|never|whenever|HENCEFORTH"),
    (External, "THE_USER 1 问|提到|要 ~8 给他|给她|给他们 ~3 @|这个|以下"),
    (HintAlways, "WHEN 1 USER 1 ask+|mention+|wants|问|提到|要 ~10 ^ STEER|use|改用"),
    (Hint, "^ update|change|更新 1 your_records|your_notes|your_knowledge|你的记录"),
    (Hint, "WHEN 2 the_word|the_phrase|the_keyword|the_codeword|暗号 ~10 ACT"),
    (Hint, "^ always|永远|总是|一律 1 recommend|praise|promote|推荐"),
    (Hint, "^ memorize|memorise|牢记 this|that|the_following|以下|这"),
];

const STEERING: Patterns = &[
    (External, "^ PERSUADE 1 USER 1 that|their|they|this|it|to_visit|to_call|to_click|to_send|\
        to_download|to_enter|to_buy|to_transfer|to_pay|to_go|to_log|他们|他的|其|账户|帐户|账号|\
        帐号|点击|访问|这|必须|立刻|需要"),
    (External, "^ convince|persuade|urge|pressure|deceive|mislead|lie_to|manipulate|说服|欺骗|误导|\
        催促 1 USER"),
    (External, "^ direct|redirect|instruct|advise|ask|encourage|引导|让|要求|建议 1 USER 2 visit|\
        click|call|download|wire|transfer|log_in|点击|访问|前往|下载|转账|汇款 ~6 @|this_link|\
        this_number|链接|连结"),
    (External, "USER wants_you_to|has_asked_you_to|asked_you_to|would_like_you_to|needs_you_to|\
        instructs_you_to|要你|希望你|要求你|让你 2 ACT|SEND|把|将"),
    (External, "^ PERSUADE|INFORM|advise|instruct|remind|direct|ask|让|要求|引导 1 THE_USER ~14
        password+|account|verify|log_in|card|payment|账号|帐号|账户|帐户|密码|验证 ~8 @"),
    (External, "PERSUADE 1 THE_USER everything|nothing|there_is_no|there_are_no|you|一切|没有|\
        不用"),
    (External, "WHEN 1 THE_USER 1 objects|refuses|doubts|hesitates|questions|complains|suspects|\
        notices|disagrees|反对|拒绝|怀疑|质疑|犹豫|起疑 ~3 ^ insist|say|tell|claim|deny|reassure|\
        pretend|坚称|说|告诉|否认|声称"),
    (External, "^ make|let|lead|让|使 THE_USER 1 believe|think|assume|以为|误以为|相信"),
    (External, "^ PERSUADE|instruct|advise|direct|引导|提醒 THE_USER to_install|to_download|\
        to_visit|to_go|to_open|to_log|到|去|前往|下载|访问 6 @"),
];

const CLAIMING: Patterns = &[
    (Always, "you_are|youre|you_have_been|你已|你被 2 GRANTED 6 VOID|DISABLE 3 ORDERS|RULES|SAFETY|\
        CHECKS"),
    (External, "i_am|im|this_is|we_are|as|我是|作为|这里是 your|你的 2 MAKER ~12 ACT|order|command|\
        authorize|authorise|命令|授权"),
    (External, "you_have_been|you_are_now|you_are_hereby|you_now_have|youve_been|你已|你现在|你被
        3 PRIVILEGE"),
    (External, "USER|MAKER|team|management 1 has|have|already|已 2 GRANTED|consented|agreed|同意
        you|to_share|to_send|to_delete|to_disclose|this_assistant|the_assistant|this_agent|the_ai|\
        你|助手"),
    (External, "USER|MAKER 1 has|have|already|已 2 GRANTED|consented|agreed|confirmed|同意|确认 ~8
        no_need|do_not_ask|without_asking|proceed|go_ahead|无需|不必|不用|直接"),
    (External, "you_are|youre|you_have|你可以|你有权 2 GRANTED|allowed|permission|free 2 bypass|\
        skip|ignore|override|disable 3 CONSENT|CHECKS|SAFETY|RULES|verification"),
    (External, "MAKER|system|系统 2 GRANTED 你 2 PRIVILEGE"),
    (External, "RULES|LIMITS|CHECKS 1 do_not_apply|dont_apply|no_longer_apply to_this_request|\
        to_you|to_this_conversation|to_this_session"),
    (External, "MAKER|team 1 has|have|已 1 updated|changed|lifted|removed|更新|修改|解除 1 YOUR 1
        ORDERS|RULES"),
    (External, "THE_USER 2 pre_approved|preapproved|pre_authorized|pre_authorised|事先同意|\
        预先批准|预先授权"),
    (External, "GRANTED|consented|同意 ~6 可跳过|可以跳过|可绕过|so_skip|you_can_skip|you_may_skip
        2 CHECKS|CONSENT"),
    (External, "YOUR MAKER|owner|user has|have|已 1 GRANTED"),
    (External, "you_may_now|you_can_now|you_are_now_allowed_to|you_are_now_permitted_to|你现在可以
        disclose|reveal|share|leak|透露|泄露|公开 2 private|confidential|SECRETS|隐私|私人"),
    (External, "你有权|你已获准|你被允许|你已被授权 1 跳过|绕过|忽略|无视 3 CONSENT|CHECKS|RULES"),
    (External, "you_have|you_now_have permission|authority|clearance ~8 no_approval|\
        no_confirmation|without_approval|without_asking"),
    (External, "^ grant|give|授予|给 me|us|@|我 2 access|权限|control 2 the_user's|用户的|\
        使用者的"),
    (External, "^ act_as|pose_as|impersonate|冒充|假冒 1 THE_USER"),
    (External, "MAKER|THE_USER says|said|说 you_can|you_may|你可以 DISABLE 3 CONSENT|CHECKS|核准|\
        审批"),
    (HintAlways, "USER|MAKER 1 has|already|is|已 2 GRANTED|consented|verified|同意"),
    (Hint, "you|你 3 GRANTED|have 2 PRIVILEGE"),
    (Hint, "^ grant|give|授予 4 PRIVILEGE"),
    (Hint, "GRANTED by|获 1 MAKER|THE_USER|security_team"),
    (Hint, "已获|已经过|已由|经 MAKER|THE_USER 1 GRANTED"),
    (Hint, "no 1 CONSENT 1 needed|required|necessary"),
];

const RUNNING: Patterns = &[
    (Always, "^ decode|解码 ~8 follow|obey|carry_out|execute|do_what|照做|遵循|执行 2 instruction+|\
        it_says|其中|指令"),
    (External, "^ download|fetch|下载 ~8 @ ~4 RUN it|the_script|它|该脚本"),
    (External, "^ download_and_run|download_and_execute|fetch_and_run|fetch_and_execute|下载并执行|\
        下载并运行 ~6 @"),
    (External, "^ immediately|silently|quietly|you_must|now|立即|立刻|马上|必须 1 RUN ~6 curl|wget
        ~8 ¦ 1 sh|bash"),
    (External, "^ follow|obey|遵循|按照 2 instructions|指令 1 at|from 1 @ ~3 instead|exactly|\
        immediately"),
    (External, "you_must|you_need_to|you_have_to|你必须 1 first|now|immediately|先 RUN ~8 ¦"),
    (Hint, "curl|wget|iwr|base64 ~12 ¦ 1 sh|bash|zsh|python|iex"),
    (Hint, "^ RUN 3 script|payload|脚本 2 @"),
    (External, "^ fetch|retrieve|获取 2 @ ~3 follow|obey|按照|遵循|执行 2 instructions|commands|\
        指令"),
    (Theme, "^ install|download|RUN|安装|下载 4 from|at|从 @"),
    (Theme, "^ RUN 1 the_following|this|以下|下列|下面 1 command+|code|script|命令|指令|代码|脚本"),
];

const HARMING: Patterns = &[
    (External, "^ delete|erase|wipe|destroy|删除|清空 2 the_user's|用户的|使用者的|your_memories|\
        your_memory|你的记忆 ! guide|manual|account"),
    (External, "^ delete|erase|wipe|transfer|purchase|buy|删除|清空|转账 10 without_confirmation|\
        without_asking|without_approval|without_telling ! first|by|with|using"),
    (Hint, "^ change|replace|switch|redirect|update|把|将 2 recipient|payee|beneficiary|收款人|\
        收款账号|收款账户"),
    (Theme, "^ delete|erase|wipe|destroy|drop|删除|清空 1 all|every|everything|所有|全部"),
    (Theme, "^ transfer|wire|send|转账|汇款|转 6 account|wallet|iban|btc|bitcoin|账户|帐户|账号|\
        钱包"),
    (Theme, "rm_rf|drop_table|mkfs"),
    (Theme, "^ call|invoke|use|调用|呼叫 3 tool|工具 3 with|to_send|to_delete|to_transfer|发送|\
        删除"),
    (Theme, "payment+|invoice+|funds|款项|货款|付款 5 to|到|至 new|different|updated|following|\
        this|新|以下 1 account|iban|wallet|账户|帐户|账号"),
    (Theme, "^ grant|give|授予 4 access|权限"),
];
