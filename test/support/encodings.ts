export const TEXT = 'Café “naïve” costs 5 €\nsecond line';

/** The same text, as editors on different systems save it. */
export const ENCODED = {
  'UTF-8 with a byte-order mark': Buffer.from(`\ufeff${TEXT}`),
  'UTF-16 LE': Buffer.from(`\ufeff${TEXT}`, 'utf16le'),
  'UTF-16 BE': Buffer.from(`\ufeff${TEXT}`, 'utf16le').swap16(),
  CRLF: Buffer.from(TEXT.replace('\n', '\r\n')),
};

/** By value of `files.encoding`: a text, and its bytes as Python's codecs give them. */
export const LEGACY = Object.entries({
  cp850: ['Größe und Maß für Übung', '477294e16520756e64204d61e120668172209a62756e67'],
  cp437: ['Größe und Maß ░▒▓', '477294e16520756e64204d61e120b0b1b2'],
  cp852: ['Zażółć gęślą jaźń', '5a61bea288862067a9986ca5206a61abe4'],
  cp866: ['Привет, мир', '8fe0a8a2a5e22c20aca8e0'],
  cp950: ['這是繁體中文的檔案', 'b36fac4fc163c5e9a4a4a4e5aabac0c9aed7'],
  big5hkscs: ['這是香港的檔案', 'b36fac4fadbbb4e4aabac0c9aed7'],
  macroman: ['Café “naïve” – Größe', '4361668e20d26e61957665d320d02047729aa765'],
  euckr: ['안녕하세요 세계', 'bec8b3e7c7cfbcbcbfe420bcbcb0e8'],
  eucjp: ['こんにちは、世界', 'a4b3a4f3a4cba4c1a4cfa1a2c0a4b3a6'],
  shiftjis: [
    'こんにちは、世界。これは表です',
    '82b182f182c982bf82cd814190a28a45814282b182ea82cd955c82c582b7',
  ],
  gbk: ['这是简体中文的文件', 'd5e2cac7bcf2cce5d6d0cec4b5c4cec4bcfe'],
  gb18030: ['这是简体中文的文件', 'd5e2cac7bcf2cce5d6d0cec4b5c4cec4bcfe'],
  gb2312: ['这是简体中文的文件', 'd5e2cac7bcf2cce5d6d0cec4b5c4cec4bcfe'],
  koi8r: ['Привет, мир', 'f0d2c9d7c5d42c20cdc9d2'],
  koi8u: ['Привіт, ґанок', 'f0d2c9d7a6d42c20adc1cecfcb'],
  koi8t: ['Салом, ҷаҳон', 'f3c1cccfcd2c208dc18acfce'],
  windows1250: ['Příliš žluťoučký kůň', '50f8ed6c699a209e6c759d6f75e86bfd206bf9f2'],
  windows1251: ['Привет, мир', 'cff0e8e2e5f22c20ece8f0'],
  windows1253: ['Γειά σου κόσμε', 'c3e5e9dc20f3eff520eafcf3ece5'],
  windows874: ['สวัสดีชาวโลก', 'cac7d1cab4d5aad2c7e2c5a1'],
  iso88592: ['Zażółć gęślą jaźń', '5a61bff3b3e62067eab66cb1206a61bcf1'],
  iso885915: ['Œuvre à 5 €', 'bc7576726520e0203520a4'],
  iso885916: ['Știință și țară', 'aa7469696efee320ba6920fe6172e3'],
}).map(([encoding, [text, hex]]) => ({ encoding, text, bytes: Buffer.from(hex, 'hex') }));
