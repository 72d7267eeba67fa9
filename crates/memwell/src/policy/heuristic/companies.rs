//! Well-known employers. They tell "I joined Nvidia" from "I joined Toastmasters".

use super::word_set::WordSet;

/// Folded. Those that people join or stay with as customers (networks, banks, carriers) are left out.
pub(super) static COMPANIES: WordSet = WordSet::new(
    "google microsoft apple amazon meta ibm intel nvidia amd qualcomm broadcom cisco oracle sap \
     salesforce adobe dell hp lenovo samsung sony panasonic hitachi toshiba siemens bosch philips \
     ericsson nokia asml tsmc mediatek foxconn asus acer huawei xiaomi tencent alibaba baidu \
     bytedance tesla toyota honda bmw volkswagen boeing airbus spacex nasa deloitte pwc kpmg ey \
     accenture mckinsey bcg capgemini infosys wipro pfizer novartis roche merck astrazeneca unilever \
     nestle openai anthropic deepmind palantir \
     谷歌 微软 英特尔 辉达 英伟达 台积电 联发科 联电 鸿海 富士康 华硕 宏碁 广达 台达电 华为 小米 腾讯 阿里 阿里巴巴 \
     百度 字节 字节跳动 美团 京东 网易 联想 比亚迪 宁德时代 大疆",
);
