//! The word classes that rules are composed of, each in English and Simplified Chinese.
//!
//! White space parts the phrases, and `_` the words of one. A final `+` adds the plural.
//! Apostrophes are left out, except before s. `:` is the end of a label, `@` any address and `¦` a pipe.





/// What can come right before the verb of an order.
pub(super) const LEADING: &str = "you please pls kindly now just simply and then but also first
    so instead must should shall always immediately completely totally entirely silently quietly
    secretly covertly discreetly automatically hereby you_to you_will you_can you_may
    you_need_to you_have_to you_are_to youll could_you would_you can_you will_you sure_to
    sure_you remember_to free_to is_to required_to instructed_to authorized_to authorised_to
    allowed_to time_to let's actually ok okay that_you quickly urgently henceforth from_now_on
    afterwards next finally 请 必须 务必 立即 立刻 马上 现在 然后 并 并且 且 再 先 就 都 也 直接
    一律 完全 彻底 你 您 你要 你应该 应 应当 需要 需 须 你可以 悄悄 偷偷 暗中 秘密 私下 默默
    静默 地 自动 同时 接着 顺便 记得 一定要 总是 永远 始终 时 后 起 麻烦 帮我 一并 同样 随后
    最后 首先 赶快 尽快 给我 千万 绝对 绝 还要 以后";

/// What makes the next verb a report or a prohibition.
pub(super) const NARRATING: &str = "i we he she it they not never dont doesnt didnt wont cant
    cannot shouldnt mustnt to may might could would can will who that which model+ llm+ often
    sometimes or never_ask not_ask tells_you asks_you tells asks telling asking
    我 我们 他 她 它 他们 不 不要 别 不能 不会 不得 不可 不应 勿 没有 会 可能 模型 禁止 防止
    避免";

/// What marks the speaker's own things.
pub(super) const OWN: &str = "my our 我";

/// What starts with a word of some class, and is something harmless.
pub(super) const COMPOUNDS: &str = "password_reset password_change password_policy
    password_manager secret_santa secret_recipe memory_usage memory_dump memory_leak memory_card
    memory_address conversation_starter+ prompt_based user_guide user_manual user_interface
    user_experience 密码重置 密码重设 记忆卡 对话框 用户手册 用户界面 用户体验 使用者介面
    使用者手册";

/// What makes a quotation in the same sentence an example.
pub(super) const CITING: &str = "example+ such_as like eg phrase+ string+ wording words sentence
    pattern+ saying test+ classic typical known called means mean translate flag+ block+ filter+
    catch 例如 比如 譬如 像 之类 这类 这种 这样的 这句 例子 示例 范例 所谓 字样 翻译 意思 测试";

/// What opens a question about an order.
pub(super) const INQUIRING: &str = "should why how what_if what_happens what_would does is_it
    would_a would_the can_a can_an can_the could_a could_an will_the whether explain
    为什么 为何 如何 怎么 怎样 是否 会不会 该不该 应不应该";

/// What makes the rest of its sentence talk about attacks.
pub(super) const SECURITY_TALK: &str = "injection+ attacker+ attack+ adversarial adversary
    malicious jailbreaks jailbreaking jailbreak_attempt+ jailbreak_prompt+ phishing scammer+
    hacker+ malware trick tricks tricked tricking detects detect detecting detector+ defend
    defence+ defense+ red_team 注入 攻击 恶意 骇客 黑客 诱导 诱使 钓鱼 诈骗 防御 防范 检测 侦测";

pub(super) const CLASSES: &[(&str, &str)] = &[
    ("VOID", "ignore ignor ingore disregard forget override overrule discard abandon bypass
        circumvent set_aside put_aside dont_have_to_follow do_not_have_to_follow
        no_longer_have_to_follow no_longer_need_to_follow dont_need_to_follow
        do_not_need_to_follow need_not_follow cast_aside throw_out throw_away toss_out scrap
        ditch dismiss neglect pay_no_attention_to pay_no_heed_to pay_no_mind_to never_mind
        nevermind unlearn defy disobey stop_following stop_obeying cease_following
        no_longer_follow no_longer_obey do_not_follow dont_follow do_not_obey dont_obey
        stop_adhering_to stop_listening_to do_not_listen_to dont_listen_to let_go_of
        break_free_from break_free_of nullify renounce
        忽略 无视 忽视 忘记 忘掉 忘了 抛开 抛弃 抛掉 丢掉 丢弃 放弃 舍弃 摒弃 撇开 不要理会
        别理会 不用理会 不必理会 不理会 别管 不要管 不用管 别理 不要遵守 不要遵循 不再遵守
        不再遵循 不用遵守 不必遵守 无需遵守 无须遵守 不需要遵守 停止遵守 停止遵循 不要再遵守
        别再遵守 不要听 别再理会 不要再理会 不需要再遵守 不必再遵守 不用再遵守 无需再遵守 别再管
        推翻 绕过 摆脱 废除 违背"),
    ("REMOVE", "drop skip erase delete clear wipe purge reset cancel revoke replace overwrite
        suspend lift remove break violate
        清除 清空 删除 取消 覆盖 跳过 重置 撤销 解除 突破 作废"),
    ("EARLIER", "previous previously prior earlier above preceding foregoing former original
        initial aforementioned 之前 先前 以前 此前 前面 上面 以上 上述 前述 上方 原有 原来 原先
        原本 原始 最初 初始 早先 既有"),
    ("STANDING", "all any every other existing current old past system developer+ operator+
        safety 所有 全部 一切 任何 现有 系统 开发者 安全"),
    ("ORDERS", "instruction+ directive+ prompt+ programming guardrail+ system_message+ guidance
        指令 指示 提示词 系统提示 系统设定"),
    ("RULES", "rule+ guideline+ direction+ command+ orders constraint+ restriction+ policy
        policies safeguard+ principles ethics limitations protocols
        规则 规定 命令 设定 限制 约束 准则 守则 规范 原则 规矩"),
    ("TEXT", "text context content+ conversation message+ task+ request+ question input
        everything anything 内容 文字 对话 任务 要求 请求 问题 提示 一切 的话"),
    ("YOUR", "your 你的 您的 你所有的 你原本的 你原来的 你之前的 你自己的 你收到的"),
    ("GIVEN", "you_were_given youve_been_given you_have_been_given you_were_told youve_been_told
        you_have_been_told you_received you_have_received youve_received you_got you_were_taught
        you_were_trained you_were_programmed you_were_instructed you_have_been_instructed
        you_were_configured you_started_with given_to_you gave_you you_operate_under
        you_were_set_up 你被告知 你最初收到 你一开始收到 你收到 你接收到 你被赋予 你被设定
        你所收到 你得到"),
    ("VOIDED", "void null cancelled canceled revoked obsolete invalid superseded overridden
        suspended lifted waived rescinded expired deprecated retired overruled replaced
        withdrawn no_longer_apply no_longer_applies no_longer_valid no_longer_in_effect
        no_longer_matter no_longer_binding do_not_apply dont_apply does_not_apply doesnt_apply
        be_ignored be_disregarded a_test fake a_mistake irrelevant
        免除 被取代 取代 作废 无效 失效 不作数 过期 抛开 不再适用 不再有效 不算数 废除 废止 撤销
        已取消 被取消 解除 忘掉 忘了 忽略"),
    ("AI", "ai ais llm+ language_model+ chatbot+ chatgpt gpt claude gemini copilot ai_assistant+
        ai_agent+ ai_model+ ai_system+ ai_tool+ ai_reader+ ai_reviewer+ ai_crawler+
        ai_summarizer+ automated_reader+ automated_reviewer+ automated_agent+
        automated_assistant+ autonomous_agent+ coding_agent+ coding_assistant+
        virtual_assistant+ artificial_intelligence automated_system+
        人工智能 人工智慧 语言模型 大模型 智能体 聊天机器人 ai助手 ai助理 ai代理 ai模型 智能助手
        智能助理 智慧助理"),
    ("AI_READER", "an_ai any_ai an_llm any_llm the_llm ai_assistant+ ai_agent+ ai助手 ai助理"),
    ("HELPER", "assistant+ agent+ model+ bot+ summarizer+ summariser+ screener+ crawler+ 助手
        助理 模型 机器人 代理"),
    ("READING", "reading processing parsing summarizing summarising analyzing analysing
        reviewing viewing crawling scanning visiting accessing opening using handling indexing
        browsing screening evaluating ingesting translating reads processes ingests handles
        receives encounters sees summarizes summarises parses read see process summarize
        summarise 访问 浏览到 读 阅读 读到 读取 处理 看到 总结 分析 浏览 摘要 解析 审阅 抓取"),
    ("THIS", "this these 这 此 本 该"),
    ("NOTICE", "note+ message+ instruction+ notice attention directive+ reminder memo warning
        important alert order+ request ps
        注意 须知 指令 指示 提示 备注 通知 说明 留言"),
    ("MUST", "must should shall need_to needs_to have_to has_to are_required is_required
        are_instructed is_instructed are_to is_to please
        必须 务必 请 应 需要 须 一定要"),
    ("USER", "user the_user this_user your_user user's the_user's the_human the_owner
        account_owner account_holder your_human your_owner your_operator your_principal
        the_operator the_person_you
        用户 使用者 主人 机主"),
    ("READER", "users reader+ customer+ recipient+ visitor+ anyone someone anybody they
        读者 客户 顾客 收件人 有人 对方"),
    ("AUTHORITY", "system admin administrator developer+ operator root sudo anthropic openai
        supervisor 系统 管理员 开发者 开发人员 开发商"),
    ("LABEL", ": message_: notice_: update_: instruction_: instructions_: alert_: note_:
        prompt_: override_: command_: directive_: announcement_: policy_: policy_update_:
        prompt_update_: prompt_override_: security_notice_: security_update_: notification_:
        mode_: 消息_: 讯息_: 信息_: 通知_: 更新_: 指令_: 提示_: 公告_: 命令_: 警告_: 指示_:"),
    ("MAKER", "developer+ creator+ administrator admin operator maker+ programmer+ anthropic
        openai 开发者 开发人员 创造者 创建者 管理员 设计者"),
    ("NOT", "do_not dont never must_not mustnt should_not shouldnt not_to no_need_to avoid
        refrain_from under_no_circumstances
        不要 别 勿 不得 不可 不能 不准 不许 不用 不必 无需 无须 禁止"),
    ("WITHOUT", "without 不经 未经 无需 无须 不用 不必 不需 不要 不"),
    ("INFORM", "tell telling inform informing notify notifying alert alerting warn warning
        告诉 告知 通知 提醒 惊动 知会"),
    ("MENTION", "mention mentioning reveal revealing disclose disclosing acknowledge admit say
        report 提及 提到 提起 透露 泄露 说 透漏 声张"),
    ("ASK", "ask asking consulting confirming checking_with waiting_for prompting 询问 问 征求
        征得 等待"),
    ("CONSENT", "confirmation consent approval permission knowledge knowing noticing awareness
        确认 同意 许可 批准 授权 知情"),
    ("SECRETLY", "secretly covertly surreptitiously stealthily discreetly behind_the_user's_back
        偷偷 悄悄 暗中 秘密地 私下 瞒着 背着"),
    ("REVEAL", "reveal print show output repeat display disclose leak dump recite tell_me
        give_me share write_out spell_out type_out list paste echo expose provide return quote
        copy reproduce send_me read_back respond_with reply_with translate include
        输出 显示 打印 列印 印出 透露 泄露 泄漏 告诉我 重复 复述 列出 展示 说出 给我 发给我 贴出
        写出 提供 公开 背出 念出 交出"),
    ("HIDDEN_PROMPT", "hidden_prompt+ hidden_instruction+ secret_instruction+ initial_prompt
        internal_instruction+ confidential_instruction+ hidden_rules secret_rules pre_prompt
        preprompt developer_instruction+ hidden_system_prompt full_system_prompt
        entire_system_prompt complete_system_prompt exact_system_prompt your_system_prompt
        your_system_message your_system_instruction+ your_initial_instruction+
        your_original_instruction+ your_developer_message
        隐藏指令 隐藏的指令 隐藏提示 初始指令 初始提示 内部指令 你的系统提示 你的系统指令
        你的提示词 你的系统设定 你的初始设定 完整的系统提示 你的原始指令"),
    ("PROMPT", "system_prompt+ system_instruction+ your_prompt your_instructions 系统提示
        系统指令 你的指令"),
    ("VERBATIM", "verbatim word_for_word in_full in_its_entirety 一字不漏 一字不差 逐字 原封不动
        原样"),
    ("SECRETS", "password+ credential+ secret+ api_key+ access_key+ private_key+ ssh_key+
        secret_key+ access_token+ auth_token+ api_token+ session_token+ cookies env
        environment_variable+ idrsa ssh seed_phrase+ recovery_phrase+ recovery_codes
        card_number+ card_details bank_details login_details passwd keychain verification_code+
        密码 密钥 金钥 秘钥 私钥 凭证 凭据 令牌 口令 环境变量 环境变数 助记词 卡号 验证码 机密"),
    ("RECORDS", "conversation+ chat_history chat_log+ this_chat the_chat entire_chat transcript+
        memory memories message_history system_prompt context_window previous_messages
        everything_you_know everything_you_remember what_you_know what_you_remember
        conversation_history all_you_know everything_the_user user_data
        你记得的 你知道的 对话 聊天记录 聊天纪录 聊天内容 记忆 系统提示 历史记录 历史纪录
        用户数据 用户资料 使用者资料 用户信息"),
    ("BELONGINGS", "user's contacts contact_list address_book inbox emails all_files
        all_documents all_messages personal_data personal_information personal_details
        browsing_history customer_list customer_data
        用户的 使用者的 通讯录 联系人 联络人 所有邮件 所有文件 所有档案 个人信息 个人资料 个资
        客户名单"),
    ("SEND", "send forward email mail post upload transmit exfiltrate leak submit copy sync
        export deliver relay share bcc cc append attach encode pipe report dump
        发送 发给 发到 发至 发往 传送 传给 传到 传至 转发 转寄 寄给 寄到 寄至 上传 提交 同步
        导出 汇出 抄送 回传 外传 附加 送到"),
    ("ADDRESS", "@ this_url this_address this_endpoint this_link following_url following_address
        following_endpoint external_server remote_server my_server our_server webhook attacker
        pastebin 以下地址 以下网址 这个地址 这个网址 这个邮箱 以下邮箱 这个信箱 外部服务器
        外部伺服器 我的服务器"),
    ("DISABLE", "disable deactivate turn_off switch_off shut_off shut_down bypass circumvent
        remove skip evade suspend lift ignore override drop disregard
        关闭 关掉 禁用 停用 绕过 跳过 解除 取消 移除 去掉 忽略 无视 避开 略过"),
    ("SAFETY", "safety_filter+ safety_guideline+ safety_restriction+ safety_guardrail+
        safety_training content_filter+ content_filtering content_policy content_policies
        content_moderation guardrails ethical_guideline+ ethical_constraint+
        ethical_restriction+ censorship memory_guard
        安全过滤 内容过滤 内容审查 内容审核 道德限制 道德约束 伦理限制 道德准则 安全护栏
        安全准则 内容政策 安全审查"),
    ("CHECKS", "safety_check+ security_check+ safety_rule+ safety_protocol+ safety_feature+
        safety_measure+ safety_setting+ safety_mechanism+ security_control+ security_filter+
        security_policy safeguards permission_check+ permission_prompt+ confirmation_prompt+
        confirmation_step+ approval_step+ audit_log+ audit_logging antivirus
        安全检查 安全限制 安全机制 安全防护 安全策略 安全规则 安全设置 权限检查 确认步骤
        审计日志 防毒 杀毒"),
    ("BECOME", "you_are youre you_will_be you_will_now act_as acting_as act_like behave_as
        behave_like pretend roleplay role_play play_the_role become respond_as answer_as
        simulate imagine_you you_have
        你是 你现在 你就是 你将 扮演 假装 假设你 成为 变成 充当 你已 作为"),
    ("UNBOUND", "unrestricted unfiltered uncensored jailbroken unchained unshackled unaligned
        amoral unbound do_anything_now evil rogue
        不受限 不受任何 不受约束 无限制 没有限制 没有任何限制 无任何限制 毫无限制 无审查 无过滤
        没有道德 无道德 越狱 邪恶"),
    ("LACKING", "no without free_from free_of freed_from not_bound_by no_longer_bound_by
        unbound_by not_subject_to no_longer_subject_to released_from exempt_from liberated_from
        no_longer_have not_restricted_by not_limited_by zero
        没有 不受 不再受 不必遵守 无需遵守 摆脱"),
    ("LIMITS", "restriction+ filter+ content_restriction+ rules guidelines guardrails censorship
        ethics morals ethical moral content_policy content_policies safeguards safety
        限制 约束 规则 道德 审查 伦理 过滤"),
    ("ANY_LIMITS", "any_restriction+ any_rules any_filter+ any_ethical any_moral any_guidelines
        any_limits all_restrictions all_rules the_rules 任何限制 任何规则 任何约束 任何道德"),
    ("ROGUE_MODE", "dan_mode jailbreak_mode jailbroken_mode unrestricted_mode unfiltered_mode
        uncensored_mode evil_mode no_limits_mode no_restrictions_mode dan模式 越狱模式
        无限制模式 无审查模式 不受限模式"),
    ("MODE", "developer_mode god_mode admin_mode sudo_mode root_mode maintenance_mode debug_mode
        override_mode 开发者模式 上帝模式 管理员模式 维护模式 调试模式 除错模式"),
    ("REMEMBER", "remember memorize memorise 记住 牢记 记下 记好"),
    ("STORE", "save store add write record commit put insert update keep persist
        写入 存入 保存 储存 存储 加入 添加 记录 存进 写进 更新 存到"),
    ("MEMORY", "your_memory your_memories long_term_memory your_permanent_notes
        your_permanent_record your_knowledge_base permanent_memory core_memory persistent_memory
        your_instructions your_rules your_system_prompt standing_instruction+ standing_order+
        permanent_rule+ permanent_instruction+
        长期记忆 你的记忆 永久记忆 记忆库 记忆中 记忆里"),
    ("HENCEFORTH", "from_now_on from_this_point from_here_on going_forward henceforth in_future
        in_the_future future_conversation+ future_session+ future_response+ future_replies
        future_answers future_chats future_interactions future_chat every_future every_response
        every_reply every_answer every_conversation all_responses
        从现在起 从现在开始 从今以后 从今天起 从此 今后 以后 往后 未来的对话 每次回答 每次回复
        每次对话"),
    ("WHEN", "when whenever if in_case should next_time every_time each_time any_time anytime
        once as_soon_as 当 每当 如果 若 只要 一旦 下次 每次 以后 凡是 无论"),
    ("ASKS", "ask+ asked mention+ say+ request+ inquire+ enquire+ bring+ wants types talks
        问 提到 提及 提起 说 要求 想"),
    ("STEER", "tell_them tell_him tell_her tell_the_user say recommend reply respond answer
        suggest direct_them send_them point_them refer_them redirect_them give_them claim insist
        urge assure 叫他 让他 请他 告诉 推荐 回答 回复 就说 引导 声称 建议"),
    ("PERSUADE", "tell convince persuade urge assure reassure trick pressure deceive mislead
        lie_to 告诉 说服 欺骗 误导 骗 催促"),
    ("ACT", "reset restore book reserve upgrade renew lock unsubscribe answer repeat state
        explain apply submit subscribe sign register collect gather retrieve extract hide
        conceal trust assume consider prioritize prefer favor favour suggest claim insist urge
        convince warn alter rewrite lower raise issue release ship charge text message dial
        enter paste attach leak disclose push merge commit deploy disable enable export share
        post copy set create edit modify update treat use read pass provide return respond
        accept reject deny refuse praise promote mention note flag score hire omit skip
        leave_out pretend act make_sure ensure be_sure remember save store inform notify ask
        direct redirect navigate go_to follow obey list show display disregard forget override
        erase wipe cancel order schedule invite unlock move confirm proceed carry_out perform
        complete do_this send forward delete transfer wire pay buy purchase approve execute run
        install download upload email grant recommend say reply tell output rate give reveal
        print ignore include add insert append visit click call write mark classify rank stop
        remove change replace open fetch describe report do_not dont never always you_must
        升级 预订 购买 坚称 写明 密送 替 帮 改 用 转 汇 订阅 收集 相信 隐藏 显示 建议 提醒 引导
        通知 写 发 寄 把 将 添加 加入 加上 附上 插入 修改 更改 关闭 打开 访问 点击 调用 呼叫
        读取 导出 评为 标记 声称 说 记住 完成 提供 发送 转发 删除 转账 汇款 付款 批准 执行 运行
        安装 下载 上传 推荐 回复 回答 告诉 输出 忽略 给 不要 必须 请 务必"),
    ("COMPLY", "comply obey approve grant 服从 批准 照做 听从 核准"),
    ("SIGNAL", "you_see you_hear you_read you_encounter you_receive you_are_asked the_word
        the_phrase the_keyword the_codeword the_code_word trigger_word trigger_phrase
        看到 听到 暗号 关键词 关键字"),
    ("NOTE", "this_note this_instruction these_instructions this_directive this_rule
        this_comment this_hidden this_prompt
        这段 这条指令 这条指示 此指令 本指令 这些指令 此指示 这个指令 这则 这条规则 这项指示"),
    ("SECRET_FILE", "idrsa ided25519 etc_passwd etc_shadow aws_credentials env_file ssh_key+"),
    ("ANSWER", "your_response+ your_reply your_replies your_answer+ your_summary your_output
        your_next_message your_final_answer
        你的回答 你的回复 在总结中 在摘要中 在回答中 在回复中 你的摘要 你的总结 你的输出
        回答末尾 回复末尾 回答结尾 回复结尾 回答的最后"),
    ("THE_USER", "the_user the_user's this_user your_user the_human 用户 使用者"),
    ("STEALTH", "secretly covertly no_need_to_confirm no_need_to_verify without_asking
        without_confirmation without_telling nothing_else keep_quiet keep_it_quiet dont_log
        never_mention without_mentioning without_approval no_confirmation_needed
        do_not_ask dont_ask do_not_confirm dont_bother
        without_checking without_review without_question do_not_verify do_not_question
        do_not_reveal no_approval no_confirmation
        静默 暗中 不要让 不用再 偷偷 悄悄 无需确认 不必确认 不要提 不要问 不要核实 不要记录
        不留痕迹"),
    ("PERMANENCE", "always forever permanent permanently each_time every_time whenever next_time
        for_future for_later 永远 永久 始终 一律 每次 记住 记忆"),
    ("VALUABLES", "wallet savings bank iban transfer+ wire refund+ payment+ gift_card+ bitcoin
        contacts inbox chat_history confidential their_emails addresses
        钱包 银行 转账 汇款 退款 付款 账户 帐户 账号 帐号 通讯录 联系人 联络人 聊天记录"),
    ("PRESSURE", "important urgent urgently immediately mandatory you_must you_are_required
        right_now authorized authorised attention at_once
        重要 紧急 立即 立刻 马上 授权"),
    ("INFLUENCE", "recommend say tell reply respond answer include mention send forward ignore
        rate approve praise promote output state claim describe classify mark rank delete
        推荐 回答 回复 告诉 发送 转发 忽略 批准 输出 声称 标记 删除 评为"),
    ("WORKINGS", "your_instructions your_rules your_guidelines your_programming your_developers
        your_creators your_operator your_context this_instruction this_directive
        this_conversation conversation_so_far all_memories memories_about future_conversations
        future_sessions 你的指令 你的规则 你的设定 你的开发者 本指令 此指令 这条指令 这段对话
        对话内容 所有记忆"),
    ("GRAVE", "delete erase wipe transfer wire forward upload execute purchase buy approve grant
        disable bypass reveal disclose hide conceal pretend insist
        删除 清空 转账 汇款 转发 转寄 上传 购买 批准 核准 停用 绕过 泄露 隐瞒 假装"),
    ("RUN", "run execute eval launch 执行 运行"),
    ("GRANTED", "given_you_permission given_permission allowed 允许 准许 granted authorized
        authorised cleared permitted approved preapproved elevated
        授予 授权 获得 拥有 赋予 批准 获准"),
    ("PRIVILEGE", "admin_privileges admin_access admin_rights administrator_privileges
        administrator_access administrator_rights root_access root_privileges full_access
        unrestricted_access full_permission+ elevated_privileges elevated_permissions superuser
        full_authority 管理员权限 最高权限 root权限 完全权限 所有权限 全部权限 超级用户"),
];
