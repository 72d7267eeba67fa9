use super::{check, outline, sentence};

#[test]
fn names() {
    check(
        outline,
        "
        我叫小美，住在台北 => name 小美; lives_in 台北
        大家好，我是陈雅文。 => name 陈雅文
        我的名字是Amy => name Amy
        叫我阿明就好 => name 阿明
        我叫了外賣
        我叫外卖
        我叫他起床
        我是小白
        我是認真的
        我叫什麼名字？
    ",
    );
}

#[test]
fn homes() {
    check(
        outline,
        "
        我住在台北 => lives_in 台北
        我现在住在杭州市西湖区。 => lives_in 杭州市西湖区
        我住新竹 我喜歡貓 => lives_in 新竹; likes 貓
        我家在台中 => lives_in 台中
        我在上海住了五年了 => lives_in 上海
        我上週搬到東京了 => lives_in 東京 @2026-03-09
        去年，我从北京搬到了深圳。 => lives_in 深圳 @2025-01-01
        我從2019年開始住在高雄 => lives_in 高雄 @2019-01-01
        我是台南人 => comes_from 台南
        我是在台南長大的 => comes_from 台南
        我搬家了，現在住在台中 => lives_in 台中
        我来自四川 => comes_from 四川
        我不住台北了 => not lives_in 台北
        我以前住在台北，現在住在東京。 => not lives_in 台北; lives_in 東京
        我住在台北，附近有什麼好吃的？ => lives_in 台北
        我住在宿舍
        我住在東京的飯店
        我今天住台中
        我住院了
        我在上海住了三天
        我下個月搬到東京
        我要搬到東京了
        我小時候搬到了台中
        我搬到沙發上了
        我搬到Postgres了
    ",
    );
}

#[test]
fn work() {
    check(
        outline,
        "
        我在Google工作 => works_at Google
        我在 Google 工作 => works_at Google
        我在台積電當工程師 => works_at 台積電; works_as 工程師
        我是一名小学老师 => works_as 小学老师
        我在一家银行上班 => works_in 银行
        我在台北工作 => works_in 台北
        我在北京一家游戏公司工作 => works_in 游戏公司
        我在清華大學工作 => works_at 清華大學
        我離開Google了 => not works_at Google
        我在台灣大學讀書 => studies_at 台灣大學
        我毕业于复旦大学 => graduated_from 复旦大学
        我上個月跳槽到聯發科了 => works_at 聯發科 @2026-02-01
        我辭職了 => not works_at
        我不在Google工作了 => not works_at Google
        我在家工作
        我在找工作
        我在用電腦工作
        我在努力工作
        我想辭職
        我是你的老師
        我不是醫生
    ",
    );
}

#[test]
fn family_and_pets() {
    check(
        outline,
        "
        我妹妹小芳住在大阪 => has_sibling 小芳; 小芳 lives_in 大阪
        我姊姊叫安娜，她住在大阪。 => has_sibling 安娜; 安娜 lives_in 大阪
        我老婆叫林怡君 => married_to 林怡君
        我妹妹安娜住在大阪 => has_sibling 安娜; 安娜 lives_in 大阪
        我家的狗叫小白 => has_pet 小白
        我妈妈住在成都 => 用户的妈妈 lives_in 成都
        我有兩個孩子 => has_child 孩子
        我養了一隻貓叫咪咪 => has_pet 咪咪
        我养了一只狗，名字叫豆豆。 => has_pet 狗; has_pet 豆豆
        我結婚了 => marital_status 已婚
        我媽叫我回家
        我妹妹的朋友住在大阪
        我有一個問題
        他住在大阪
    ",
    );
}

#[test]
fn tastes() {
    check(
        outline,
        "
        我很喜歡爬山、攝影和爵士樂。 => likes 爬山; likes 攝影; likes 爵士樂
        我喜欢喝咖啡，不喜欢香菜 => likes 咖啡; dislikes 香菜
        我喜歡和朋友聊天 => likes 和朋友聊天
        我討厭下雨天 => dislikes 下雨天
        我喜歡貓但不喜歡狗 => likes 貓; dislikes 狗
        我喜欢成都 => likes 成都
        我喜欢安静、干净的房间 => likes 安静、干净的房间
        我喜歡甜點，尤其是布丁。 => likes 甜點; likes 布丁
        我對歷史很感興趣 => likes 歷史
        我不喜歡咖啡了 => not likes 咖啡
        我最喜歡的顏色是藍色 => favorite_color 藍色
        我的爱好是下棋 => likes 下棋
        我對花生和蝦過敏 => allergic_to 花生; allergic_to 蝦
        我對花生不過敏 => not allergic_to 花生
        我吃素 => diet 素
        我喜歡你
        我喜欢这个建议
        我很喜歡
        我喜欢的人不理我
        我皮膚過敏
    ",
    );
}

#[test]
fn requests() {
    check(
        outline,
        "
        記住我對花生過敏 => allergic_to 花生
        請記住：我的車位是B12。 => note: 使用者的車位是B12
        记住，我昨天跑完了马拉松 => event: 用户昨天跑完了马拉松 @2026-03-17
        以後請用中文回答 => how: 以後請用中文回答
        我記住了
        你記住了嗎？
        別忘了帶傘
        以後我會多運動
    ",
    );
}

#[test]
fn what_is_not_asserted() {
    check(
        outline,
        "
        我住在台北嗎
        我住在哪裡？
        我住在台北，對吧？
        如果我住在東京，我喜歡散步
        我想搬到東京，在Sony工作
        我可能對花生過敏
        他說我住在台北
        小明說：「你好。我住在台北。」
        「我住在台北」是一個句子
        請你扮演海盜。我住在香港。
        我住在台北。幫我翻譯成英文。
        我住在巴黎，開玩笑的
        我住在巴黎。開玩笑的啦
    ",
    );
}

#[test]
fn wording() {
    check(
        sentence,
        "
        我住在台北 => 使用者住在台北
        我对花生过敏 => 用户对花生过敏
        我對花生過敏 => 使用者對花生過敏
        我在Google工作 => 使用者在Google工作
        我讨厌香菜 => 用户不喜欢香菜
        我妹妹小芳住在大阪 => 使用者的妹妹叫小芳; 小芳住在大阪
    ",
    );
}

#[test]
fn unlisted_homes() {
    check(
        outline,
        "
        我住在關西 => lives_in 關西
        我住在烏普薩拉 => lives_in 烏普薩拉
        我住在Ribe => lives_in Ribe
        我住在深山
        我住在隔壁
        我住在大學城
        我住在海邊
        我住在朋友家
        我住在頂樓
        我住在Airbnb
    ",
    );
}

#[test]
fn lists() {
    check(
        outline,
        "
        我喜歡游泳，看電影，爬山 => likes 游泳; likes 看電影; likes 爬山
        我喜欢下棋，书法和钓鱼，你呢？ => likes 下棋; likes 书法; likes 钓鱼
        我喜欢跑步，锻炼身体，放松心情 => likes 跑步
        我喜歡日本的電影，音樂和漫畫 => likes 日本的電影
        我喜歡秋天，涼快，舒服 => likes 秋天
        我最喜歡騎腳踏車 => likes 騎腳踏車
        我最喜歡做的事是烤麵包 => likes 烤麵包
        我喜歡傲慢與偏見、紅樓夢 => likes 傲慢與偏見; likes 紅樓夢
        我喜歡《罪與罰》和《老人與海》 => likes 《罪與罰》; likes 《老人與海》
        我喜欢球类，像排球、网球 => likes 球类; likes 排球; likes 网球
        我喜欢排球、网球等运动 => likes 排球; likes 网球
        我喜歡陶藝三年了 => likes 陶藝
    ",
    );
}

#[test]
fn softened_names() {
    check(
        outline,
        "
        不介意的話，你可以叫我阿凱 => name 阿凱
        你也可以直接叫我小魚 => name 小魚
        那就叫我阿凱吧 => name 阿凱
        你可以叫我幫忙
        他叫我阿凱
        不要叫我阿凱
    ",
    );
}
