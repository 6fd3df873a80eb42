# The data sets that a study can name. catalogue.py describes the fields.
wals:
  keys:
  - wals
  credit: Dryer and Haspelmath, WALS Online 2020.4
  licence: CC BY 4.0
  files:
  - file: wals/languages.csv
    github: cldf-datasets/wals/3a9efd69074e1ced1da69e31b9aebfd55006eb70/cldf/languages.csv
    sha256: f802b0993bb0769a877e307e14bdb9ae471f06806a96e292e6ad6aec351b3060
    size: 471656
multiq:
  keys:
  - questions
  description: An open question of general knowledge, to be answered in the language that it is asked in.
  credit: Holtermann, Röttger, Dill and Lauscher 2024
  licence: CC BY 4.0
  extent: {languages: 137, items: 200, bytes_per_item: 66}
  files:
  - file: multiq/MultiQ.csv
    github: paul-rottger/multiq/a4848d19fcf3a51767cf1594e1aea48eaeb804fa/data/MultiQ.csv
    sha256: 296d23a3ea82db0b3f612344c9352056daed849b526450801775529861fa323c
    size: 2311741
northeuralex:
  keys:
  - words
  credit: Dellert et al. 2020
  licence: CC BY-SA 4.0
  extent: {languages: 107, items: 1016, bytes_per_item: 9}
  files:
  - file: northeuralex/nelex.tsv
    github: lexibank/northeuralex/e9a8119f25cf6078299132d8c4e7db338d46ff23/raw/nelex.tsv
ted:
  keys:
  - sentences
  credit: Qi et al. 2018, from TED talks
  licence: TED's terms of use
  folder: ted
  extent: {languages: 59, items: 4000, bytes_per_item: 120}
  files:
  - file: ted/ted_talks.tar.gz
    url: http://phontron.com/data/ted_talks.tar.gz
    size: 336000000
    unpacks:
    - all_talks_train.tsv
    - all_talks_dev.tsv
    - all_talks_test.tsv
pud:
  keys:
  - treebanks
  - sentences
  - pos
  credit: Universal Dependencies
  licence: CC BY-SA 3.0 or 4.0
  folder: pud
  extent: {languages: 16, items: 1000, bytes_per_item: 141}
  files:
  - file: pud/ar_pud-ud-test.conllu
    github: UniversalDependencies/UD_Arabic-PUD/be733f45d21f42d506c62930f806ed2182a5ee3d/ar_pud-ud-test.conllu
    sha256: a6d574a46815f6d6e7fa2e92944a2bbde0acaad5013010d92a99f1ef711ce17b
    size: 2339267
  - file: pud/en_pud-ud-test.conllu
    github: UniversalDependencies/UD_English-PUD/f16eba4ae7f3d161870ed320676c5088b8fa476c/en_pud-ud-test.conllu
    sha256: c80584f2bc2b31d5bada78a1136f9feec7ac49e5e18898db02dea434b5b8f0aa
    size: 1386858
  - file: pud/es_pud-ud-test.conllu
    github: UniversalDependencies/UD_Spanish-PUD/818a82b8628c9cbec78750c7e83ccba34b9ce22b/es_pud-ud-test.conllu
    sha256: 48a7b5c7f409100b24eba90c7397e01f6fecaaf3207315a9a1bda029f77e98d3
    size: 1730033
  - file: pud/fr_pud-ud-test.conllu
    github: UniversalDependencies/UD_French-PUD/c245786cfb3020d43bcfc96215ae531a1b07bcbc/fr_pud-ud-test.conllu
    sha256: 793540702db111d2bfe04f846edddb23e7a2a432294fe17cb612dd795fb0301f
    size: 1820910
  - file: pud/it_pud-ud-test.conllu
    github: UniversalDependencies/UD_Italian-PUD/71d932aa096368331ba2fd9bc906ec8dd853da8e/it_pud-ud-test.conllu
    sha256: ad5d302bdfd05194155d9ad43dc54c3cb915076d66b3eb6ef33eca9a11f1372a
    size: 1697113
  - file: pud/ja_pud-ud-test.conllu
    github: UniversalDependencies/UD_Japanese-PUD/b51e1c1a82a987b6fb1a8edc621b0b5573ad9a99/ja_pud-ud-test.conllu
    sha256: 33a41e4a3f58d07663e178dbe5ec156453da44f1b19aa2017ad0718c3b5f398a
    size: 1625379
  - file: pud/ko_pud-ud-test.conllu
    github: UniversalDependencies/UD_Korean-PUD/9bc99c21a00b88d44def216b64f898e4b6151d0d/ko_pud-ud-test.conllu
    sha256: 662fcdaf236a223699b410c812ca66e3e69c380c078ae552a88f207ba240981c
    size: 1906429
  - file: pud/pt_pud-ud-test.conllu
    github: UniversalDependencies/UD_Portuguese-PUD/be08a756d76bd79bf5d4a492dfdc28b46b33e76e/pt_pud-ud-test.conllu
    sha256: 6fb673563b068c0693144aba16c9406f8672ef9d6a7703d8ccf71a44a07df937
    size: 1565522
  - file: pud/ru_pud-ud-test.conllu
    github: UniversalDependencies/UD_Russian-PUD/da5b3816eeaa24283c1d81a48bb1de4d062fc5d5/ru_pud-ud-test.conllu
    sha256: a37e076d24f0c3cfd5d48a11bbfec36026da5dc46180b7a12dc991dc372de1ea
    size: 1868376
  - file: pud/tr_pud-ud-test.conllu
    github: UniversalDependencies/UD_Turkish-PUD/63a134a087c8475ea832713b960baba8ff2f9401/tr_pud-ud-test.conllu
    sha256: 7c1b6fe01662a7617758fbecdda6af6fc3914ace46b1809d6514af0a1c1df88c
    size: 1382437
  - file: pud/zh_pud-ud-test.conllu
    github: UniversalDependencies/UD_Chinese-PUD/2849afd946a8c01b3e9acdf3e7afa8670cf2777d/zh_pud-ud-test.conllu
    sha256: e12582af2e2bbc2e27155ca7dc12b6fc4a037dbc716e1f805d67e34ffb2596b3
    size: 2199911
  - file: pud/de_pud-ud-test.conllu
    github: UniversalDependencies/UD_German-PUD/ff80846ae60a0a70fc4d6251ef73e6a483a620ee/de_pud-ud-test.conllu
    sha256: a530bdb50349bbd7c13706b6a759a9d73e8f514fff41fbf27149e914b0c3e723
    size: 1717993
  - file: pud/cs_pud-ud-test.conllu
    github: UniversalDependencies/UD_Czech-PUD/f68c66ccd8ab08fa343783a806fed446b905c07e/cs_pud-ud-test.conllu
    sha256: af365749e569cc9daeeebee916dd33161e5c23b278077553f6ffbf4f82c5b652
    size: 2205721
  - file: pud/hi_pud-ud-test.conllu
    github: UniversalDependencies/UD_Hindi-PUD/8bc630f73e0737ce5ed9eaa97abf11f172ecc9bd/hi_pud-ud-test.conllu
    sha256: 3562b7f49420912acad70a45a483f683dcb44624ea92f82e21b29f2ee41a9dff
    size: 3043589
  - file: pud/is_pud-ud-test.conllu
    github: UniversalDependencies/UD_Icelandic-PUD/d72cbdfa9b8dbb55710a1482309e55ea4a6bcc9f/is_pud-ud-test.conllu
    sha256: a024997a765ba1c5350f999a421b7faef43f7ebc0412b1378305ab7b91a8df52
    size: 1555630
  - file: pud/fi_pud-ud-test.conllu
    github: UniversalDependencies/UD_Finnish-PUD/fa2c5ad1df6b18333b29fe87d093051097f36365/fi_pud-ud-test.conllu
    sha256: a33821b600b818be9d3b0620d33ca54057605ab68845cdee3d649220dbd62e6e
    size: 1405997
linspector:
  keys:
  - pos
  credit: Şahin et al. 2020, from Universal Dependencies treebanks
  licence: each treebank's own
  folder: linspector
  extent: {languages: 13, items: 10000, bytes_per_item: 110, splits: 3}
  files:
  - file: linspector/arabic/train.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/arabic/train.txt
    sha256: 08df845729ce7d6db4971092af1b3daea3556776ed3ef184f54ee3e5b77f9bd5
    size: 2696052
  - file: linspector/arabic/dev.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/arabic/dev.txt
    sha256: bd5b1de2a1b6dbdfd70da020ee9da972d9bcd7bbb0085afe5f7574fa59276fd9
    size: 762703
  - file: linspector/arabic/test.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/arabic/test.txt
    sha256: 790206009745329dd81fb756cbec049c3fb8e117117f3a619c95704e5138711b
    size: 394713
  - file: linspector/english/train.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/english/train.txt
    sha256: e0250c986d7305266c1a0683ef78ffda54cbb3205cfd3db189bcb314a9124d33
    size: 857489
  - file: linspector/english/dev.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/english/dev.txt
    sha256: 123abed2f0ae3978d95526dd81568f0a44965f3dcfd70976923915facd1ad8e8
    size: 246988
  - file: linspector/english/test.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/english/test.txt
    sha256: 58ded5eb44b190c314683537d09fa0004b8bb451edb7aed7eb4ccd92bb3ccd5b
    size: 121207
  - file: linspector/spanish/train.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/spanish/train.txt
    sha256: 603213b6e8ef6fbf181b97e61dc3d51643bc0d0bea3ca45adb755ff67ec2ee3f
    size: 1407094
  - file: linspector/spanish/dev.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/spanish/dev.txt
    sha256: 5d381e6c7e2b4f3511bffb8a9baa055a8e314140fdf7c73bfbb7ae9980511bf2
    size: 404942
  - file: linspector/spanish/test.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/spanish/test.txt
    sha256: e2faad3797f10ed5a695beb166c6cc2aa63b65516032a822650f0ec0f68ea948
    size: 203290
  - file: linspector/french/train.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/french/train.txt
    sha256: 5263002ab97fb1d0e8b9b98cf43061e0e8eaa784b86382277754f8190bec97cb
    size: 1108900
  - file: linspector/french/dev.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/french/dev.txt
    sha256: 3b6a701fe9abbc9efe692b9b8197879bba9ef2ac3d9057f5230ebf65f8974769
    size: 316852
  - file: linspector/french/test.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/french/test.txt
    sha256: fbfca510245a64ad39659ac9dd53bf895737da9d35a15a16e4b65598a12a2f61
    size: 159405
  - file: linspector/hebrew/train.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/hebrew/train.txt
    sha256: 9060e51ab456630091e211de122d5a706e06e2a2e747ceeba147765b4c8a92d1
    size: 1437625
  - file: linspector/hebrew/dev.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/hebrew/dev.txt
    sha256: a21a09e380405a4d695ee6b458f3df1a36e2e0a12e29c001458a6d2e9992d5c0
    size: 413023
  - file: linspector/hebrew/test.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/hebrew/test.txt
    sha256: 585d30ada36c56ab84612a4f9bc2fa820f5436e0440269af6aff670e17537d18
    size: 204288
  - file: linspector/italian/train.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/italian/train.txt
    sha256: f4c109106846a0d5f315eaf1afceeb0d1e7b8f9a77ca76b6a9a65b4118ae1b3f
    size: 997829
  - file: linspector/italian/dev.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/italian/dev.txt
    sha256: f5a1cf77fbc689699d3bf6b1238df942870cce26c2224c42654902da206d2945
    size: 283286
  - file: linspector/italian/test.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/italian/test.txt
    sha256: 84e7840a342ee799e8649945888fa96240c6dcd9e97254ce85baa24448af707e
    size: 143544
  - file: linspector/japanese/train.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/japanese/train.txt
    sha256: 7b64d8439e736fc82d36bf681a7504f046a0a1c4af1f1d0821590026b2d99e37
    size: 1197826
  - file: linspector/japanese/dev.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/japanese/dev.txt
    sha256: 2214a388ba5643a001b66f3bc00d350cb5ad83a616692c7f6417f5739c5e714a
    size: 342897
  - file: linspector/japanese/test.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/japanese/test.txt
    sha256: faacc7b59a7e14559213b4433c4b7f4d59efe8b4cd2f163be0783c38e7f5d925
    size: 167043
  - file: linspector/korean/train.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/korean/train.txt
    sha256: 0694d7080647675a71453a4940de6fdc593881c8f4aec61ba2791d983aa82cca
    size: 1006692
  - file: linspector/korean/dev.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/korean/dev.txt
    sha256: 6b44a081a92591f57385f47c6cd2aae79f5c454351249fcb9571dc952ed887a9
    size: 289606
  - file: linspector/korean/test.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/korean/test.txt
    sha256: cf4e1a55d4ad77cf3be0c70f3de37413edce70b41f2ad4d95ef5f8d570bcb6b3
    size: 142370
  - file: linspector/dutch/train.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/dutch/train.txt
    sha256: 317126f25403a06db6bc67bfdbf15cf1607154d8e3084ca75d2f58425d303269
    size: 824766
  - file: linspector/dutch/dev.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/dutch/dev.txt
    sha256: 11be89b638926e7e54f0a82835341c510967a7bd1ba9f24a6059b2e7026f1177
    size: 239569
  - file: linspector/dutch/test.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/dutch/test.txt
    sha256: 33b2786d932d57326385789baf13ca2632b985abc8cdc58d35c0c4f5fec2ce90
    size: 115408
  - file: linspector/portuguese/train.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/portuguese/train.txt
    sha256: 488bdffd4b110b4f4bf1f13131341e23cb1adf7ea10b0937879667ac6f8daa0c
    size: 1173029
  - file: linspector/portuguese/dev.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/portuguese/dev.txt
    sha256: efa9599c7442933d3ad7597e23b65a8879c4ee05fffbbec33bdca9390a74085b
    size: 334082
  - file: linspector/portuguese/test.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/portuguese/test.txt
    sha256: d3c9d8394ec44e8183eb202272befd4cfa3f14bf9d563b24c6342da12a6b7170
    size: 170329
  - file: linspector/russian/train.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/russian/train.txt
    sha256: a628e4f99f89cd303637e90af6afa2b0bc9287a7749bb9482fb4782de719b7eb
    size: 1732126
  - file: linspector/russian/dev.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/russian/dev.txt
    sha256: e06093b693204c80fb46ba6196b9ea803b294a5cdcfbd425fde54729fc60e0f9
    size: 504626
  - file: linspector/russian/test.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/russian/test.txt
    sha256: 102f0cd4d2ce70e95d9bed3a32a3efe7d2f7cffd29517d93432996f08fe25d09
    size: 242718
  - file: linspector/turkish/train.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/turkish/train.txt
    sha256: d7ad34ae670c7bedaa61a64834434e96c1a0fb2ad82b91c6ac05f9d624cda894
    size: 774888
  - file: linspector/turkish/dev.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/turkish/dev.txt
    sha256: 37fc054ecc4173c9901d542bcfc7e5115e2ab9247ef03103d727bbdbfe00186a
    size: 218754
  - file: linspector/turkish/test.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/turkish/test.txt
    sha256: e3f873fd205234ddb1523f4d0e5b3c7985397995216bde64741a8cf08ddc0839
    size: 112757
  - file: linspector/chinese/train.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/chinese/train.txt
    sha256: 0ac37b04d303d229f831a1af5c77e9f7ca08e0282dc2d11a60f5a714f4858859
    size: 1044412
  - file: linspector/chinese/dev.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/chinese/dev.txt
    sha256: 6f83fb65520bf885b6c8c496527fe7f3ec3d4e1b79b51f4d8f4947cdc5cdca0b
    size: 296300
  - file: linspector/chinese/test.txt
    github: UKPLab/linspector/46a7cca6ad34dc673feb47c4d452f1248d5e635b/intrinsic/data_contextual/Part of Speech/chinese/test.txt
    sha256: 842e14ba34843360d515b63c4e97f9fcfbd0c228b747b88f2b47380486c3b2c6
    size: 149626
bmlama53:
  keys:
  - facts
  description: A sentence states a fact with a gap, and the model must find the true filler likelier than the other candidates.
  credit: Qi, Fernández and Bisazza 2023
  licence: Apache 2.0
  folder: bmlama53
  extent: {languages: 53, items: 3070, bytes_per_item: 560}
  files:
  - file: bmlama53/af.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/af.tsv
    sha256: 904b0ed5d81220407e3fb3f6c302ca54d582b492bb35b30635adefa4a2c0b6cb
    size: 465001
  - file: bmlama53/ar.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/ar.tsv
    sha256: 20944da6edf696b7088e2c25fcccac99a2ed51ef412d92b6653d324d9c28ea02
    size: 733580
  - file: bmlama53/az.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/az.tsv
    sha256: 63af318db358aa01d3fde221daf0240cf05b3f2f76e8408174b56ad8c8dd39ec
    size: 493437
  - file: bmlama53/be.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/be.tsv
    sha256: 0e84c34622c7aea7dabf67e526a12b54a48789a11d3ce0f7dab0c42d160fdbce
    size: 833804
  - file: bmlama53/bg.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/bg.tsv
    sha256: 1a467004f2f4cba6037085c2f332ba58311aa49ca847bee3dcb083aea56aedb8
    size: 810213
  - file: bmlama53/bn.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/bn.tsv
    sha256: d52eb6eeda3fb3147779b41acc750a38dfc0fe19436e4d9b52b43d3dd1317a6b
    size: 1252878
  - file: bmlama53/ca.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/ca.tsv
    sha256: ae0c14379d0c71c57da4993dbdaeb91d526b0f7b6001aa26da4a1c36a2bac031
    size: 475193
  - file: bmlama53/ceb.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/ceb.tsv
    sha256: aded2400a7f51e4441000dfafdf1a60e950b6809935123d6d5bca3b6c957fdaf
    size: 587825
  - file: bmlama53/cs.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/cs.tsv
    sha256: 2e5bdce82b580c4ef533e7d9259dcb5283046c2ed6ee79dcb6bdfe8ea5ed0848
    size: 472458
  - file: bmlama53/cy.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/cy.tsv
    sha256: 3a0cc7c8b069864ea5f28bfd37e3b4df49e4926e75f403f6fcbb6d64caed40ad
    size: 471798
  - file: bmlama53/da.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/da.tsv
    sha256: f8df340fdc16bb302d196e7a9629dd651364b61ba3e02e31b9c5d359bcb7342c
    size: 460231
  - file: bmlama53/de.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/de.tsv
    sha256: a0f4e517563621aff0bd56d8c1b2296fb51368d9f0d7f8199c3d654d5998f693
    size: 486988
  - file: bmlama53/el.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/el.tsv
    sha256: 92072f233b46a498645a22c44dddf686cec0cf14ce71b194e79b3a13e1ffd6b6
    size: 877717
  - file: bmlama53/en.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/en.tsv
    sha256: c7f2f2db2f16990bb846713bbcad0c8229398b508c9205b0c454ecf3496886cc
    size: 448092
  - file: bmlama53/es.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/es.tsv
    sha256: d0e2cb6a6b218bfacd4b7f6037e567a810e2712ab7556cf78ac6c33232256c9f
    size: 467608
  - file: bmlama53/et.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/et.tsv
    sha256: 959f5f2da90641225c5e47579ffe7f115d4170029fa7241a59ae9402d8fea4fd
    size: 467147
  - file: bmlama53/eu.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/eu.tsv
    sha256: 239ac8c237aa08516f45cb2f9c6732db1325fec1b47282db98538b5b7fbef950
    size: 475183
  - file: bmlama53/fa.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/fa.tsv
    sha256: d0d3e6c8caf87485a0ef360fa8a59e4a5b3312cd1fbcc1fef284c6696b480aea
    size: 734802
  - file: bmlama53/fi.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/fi.tsv
    sha256: b676778f57fd416d9d6f70a46bdc7ac6205d35b09a0e5f3bdf6584682a7a94eb
    size: 465647
  - file: bmlama53/fr.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/fr.tsv
    sha256: 3838d9062dbd01a62e28b8541d7d51871686ae69864e6577256562bae0916c1c
    size: 483887
  - file: bmlama53/ga.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/ga.tsv
    sha256: c280733f7034a553692f3ba52d8670724feb5d82e70cb919e2172ebd66abf4be
    size: 571688
  - file: bmlama53/gl.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/gl.tsv
    sha256: 747e97c5adb94cb4c10333bfabd185a66b2985d4788329d983a2c1cbc47ed48c
    size: 495277
  - file: bmlama53/he.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/he.tsv
    sha256: 789a216c5ba31443d6aa3054be206911494a68067f7f6c8519ec0f7a1142bc85
    size: 671833
  - file: bmlama53/hi.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/hi.tsv
    sha256: d3c2d51964c0ba2c65d007e4b22bc99db12466240e157a5f3334d5045f6710a3
    size: 1184681
  - file: bmlama53/hr.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/hr.tsv
    sha256: 666d93ab2452441d9a945710132868d91d1a5c653a2a82d80dc4cdf308681c36
    size: 475269
  - file: bmlama53/hu.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/hu.tsv
    sha256: 096b27ae22b8c915007c59727a80fce5a79dfeb466fe8286cdf98700ae807683
    size: 494773
  - file: bmlama53/hy.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/hy.tsv
    sha256: a4a1ba079b3fa93bff4fdeaaace882b3b54bb32983bc53df65dfd0ec7f4d9c41
    size: 851947
  - file: bmlama53/id.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/id.tsv
    sha256: 599feba0e5a088a812496c5c087a77fe4351297d819a73b5fc121697f7bf0953
    size: 462920
  - file: bmlama53/it.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/it.tsv
    sha256: e47864bb64843cc1509f91597732e059e0b940a4d57a19f438fdec81b971d26e
    size: 464637
  - file: bmlama53/ja.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/ja.tsv
    sha256: 007b80a17d8bc7a817651613528b84c90619c86e3846c4aef8db96595ab0670c
    size: 744070
  - file: bmlama53/ka.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/ka.tsv
    sha256: 088fe8a0d44ac0f2c5156cf0dffa9ecf05f27ead62be4834e255eb79cd0395d7
    size: 1246162
  - file: bmlama53/ko.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/ko.tsv
    sha256: e8a69b100af0f23d7b33ba29aca9e8114e622d39c8f79f694af4e87cfae57aca
    size: 630045
  - file: bmlama53/la.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/la.tsv
    sha256: c6b181a9e78f552f95519377ab4ffd472655ee3acf3aa3bd2105d0a8eb268873
    size: 508468
  - file: bmlama53/lt.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/lt.tsv
    sha256: 914bff260369a818ad9d78da656fd7acdce98cc311213041613ce58bac59dba6
    size: 509788
  - file: bmlama53/lv.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/lv.tsv
    sha256: 09ab91ff273e9cc33bfe176eba7402039044e9ab09be5b792155cfd4edf8cf71
    size: 512574
  - file: bmlama53/ms.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/ms.tsv
    sha256: 1808311756393475a2332ef499d4291b417c5489e88c06450bb341bb5d97898a
    size: 483606
  - file: bmlama53/nl.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/nl.tsv
    sha256: 81790bb3c2f065f08e5140d1f5e2edcf33eb0aeff332c2e894d4228e1ce0c539
    size: 472205
  - file: bmlama53/pl.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/pl.tsv
    sha256: 808dc360994b21e07a05a033cc930860e43c5c1f11d4498d9b83067196643e35
    size: 480447
  - file: bmlama53/pt.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/pt.tsv
    sha256: 853ed78aaa72db5f6f13649e61d672dfe4f1ce770d5ba9a1c2344e926b633529
    size: 485860
  - file: bmlama53/ro.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/ro.tsv
    sha256: 2a4034ede442da3919e6d5add155fa382a3977ea2df9dc93cf050613fc6f934c
    size: 484496
  - file: bmlama53/ru.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/ru.tsv
    sha256: 95fd8d3d8c7631a149c2646c80371a1f60259d9bf278bef41ac2ee1323ceb127
    size: 837842
  - file: bmlama53/sk.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/sk.tsv
    sha256: b4f92c1773db473b35867be0165ed759cc60912c5edf80975ab732d354e50a27
    size: 476467
  - file: bmlama53/sl.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/sl.tsv
    sha256: 55036645db7ceacb69cf1c0ab2b3149e2a3a5248fb75cc52229f9c3ff60286c3
    size: 463947
  - file: bmlama53/sq.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/sq.tsv
    sha256: f6515a626f662b10e1c36a3a3c7b88576ea54727b3fc003591cf5e7d2df6dbdc
    size: 476848
  - file: bmlama53/sr.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/sr.tsv
    sha256: c138b40c729083432807acb9091b607fa7d055552999325385429194b69c0217
    size: 816056
  - file: bmlama53/sv.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/sv.tsv
    sha256: 8be32c316f6def3fa3adc038288777aaeee4695640a1dd3b7fd2552076f915af
    size: 475675
  - file: bmlama53/ta.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/ta.tsv
    sha256: c9e3c9cfc4a1e7026919b2d818f388e6c78191306cf278cc053898e9cc94106e
    size: 1341119
  - file: bmlama53/th.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/th.tsv
    sha256: e3e5c931c0c6eee6811836b970edefa0823080ed4539db82dce2d9828d6bea7d
    size: 1558396
  - file: bmlama53/tr.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/tr.tsv
    sha256: 7c8a7d937eea399f16def5c6481a459a681027f845f0b6249f71f894f731079a
    size: 473399
  - file: bmlama53/uk.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/uk.tsv
    sha256: 628211099642d821215304695903273b8ecc7bac24fc48991173d762401a7315
    size: 822939
  - file: bmlama53/ur.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/ur.tsv
    sha256: e4575f0bad189e7e40c358f3bebc443407d8d97d8d5f37d9efc9b53ca51fe1f3
    size: 754824
  - file: bmlama53/vi.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/vi.tsv
    sha256: 6fa9d43c6346cd7e822e7bca8ceb0c2d35c6cc87852da17ef376a604938eb9b1
    size: 520262
  - file: bmlama53/zh.tsv
    github: Betswish/Cross-Lingual-Consistency/13c9d46c8a11e9f7798a6e6ec8bc5efa98a9e448/1_easyrun/BMLAMA53/zh.tsv
    sha256: a911b3cb56e07c9dc259d695e9150fadb04d5eca160483cb5dbb13a055ec90c6
    size: 520141
multiq-llama-2-7b:
  keys:
  - answers
  description: An open question of general knowledge, to be answered in the language that it is asked in.
  credit: Holtermann, Röttger, Dill and Lauscher 2024
  licence: CC BY 4.0
  files:
  - file: multiq/model_language_fidelity/Llama-2-7b-chat-hf.csv
    github: paul-rottger/multiq/a4848d19fcf3a51767cf1594e1aea48eaeb804fa/data/model_language_fidelity/Llama-2-7b-chat-hf.csv
  - file: multiq/model_answer_accuracy/completions/Llama-2-7b-chat-hf.csv
    github: paul-rottger/multiq/a4848d19fcf3a51767cf1594e1aea48eaeb804fa/data/model_answer_accuracy/completions/Llama-2-7b-chat-hf.csv
multiq-llama-2-13b:
  keys:
  - answers
  description: An open question of general knowledge, to be answered in the language that it is asked in.
  credit: Holtermann, Röttger, Dill and Lauscher 2024
  licence: CC BY 4.0
  files:
  - file: multiq/model_language_fidelity/Llama-2-13b-chat-hf.csv
    github: paul-rottger/multiq/a4848d19fcf3a51767cf1594e1aea48eaeb804fa/data/model_language_fidelity/Llama-2-13b-chat-hf.csv
  - file: multiq/model_answer_accuracy/completions/Llama-2-13b-chat-hf.csv
    github: paul-rottger/multiq/a4848d19fcf3a51767cf1594e1aea48eaeb804fa/data/model_answer_accuracy/completions/Llama-2-13b-chat-hf.csv
multiq-llama-2-70b:
  keys:
  - answers
  description: An open question of general knowledge, to be answered in the language that it is asked in.
  credit: Holtermann, Röttger, Dill and Lauscher 2024
  licence: CC BY 4.0
  files:
  - file: multiq/model_language_fidelity/Llama-2-70b-chat-hf.csv
    github: paul-rottger/multiq/a4848d19fcf3a51767cf1594e1aea48eaeb804fa/data/model_language_fidelity/Llama-2-70b-chat-hf.csv
  - file: multiq/model_answer_accuracy/completions/Llama-2-70b-chat-hf.csv
    github: paul-rottger/multiq/a4848d19fcf3a51767cf1594e1aea48eaeb804fa/data/model_answer_accuracy/completions/Llama-2-70b-chat-hf.csv
multiq-mistral-7b:
  keys:
  - answers
  description: An open question of general knowledge, to be answered in the language that it is asked in.
  credit: Holtermann, Röttger, Dill and Lauscher 2024
  licence: CC BY 4.0
  files:
  - file: multiq/model_language_fidelity/Mistral-7B-Instruct-v0.1.csv
    github: paul-rottger/multiq/a4848d19fcf3a51767cf1594e1aea48eaeb804fa/data/model_language_fidelity/Mistral-7B-Instruct-v0.1.csv
  - file: multiq/model_answer_accuracy/completions/Mistral-7B-Instruct-v0.1.csv
    github: paul-rottger/multiq/a4848d19fcf3a51767cf1594e1aea48eaeb804fa/data/model_answer_accuracy/completions/Mistral-7B-Instruct-v0.1.csv
multiq-mixtral-8x7b:
  keys:
  - answers
  description: An open question of general knowledge, to be answered in the language that it is asked in.
  credit: Holtermann, Röttger, Dill and Lauscher 2024
  licence: CC BY 4.0
  files:
  - file: multiq/model_language_fidelity/Mixtral-8x7B-Instruct-v0.1.csv
    github: paul-rottger/multiq/a4848d19fcf3a51767cf1594e1aea48eaeb804fa/data/model_language_fidelity/Mixtral-8x7B-Instruct-v0.1.csv
  - file: multiq/model_answer_accuracy/completions/Mixtral-8x7B-Instruct-v0.1.csv
    github: paul-rottger/multiq/a4848d19fcf3a51767cf1594e1aea48eaeb804fa/data/model_answer_accuracy/completions/Mixtral-8x7B-Instruct-v0.1.csv
multiq-qwen1.5-7b:
  keys:
  - answers
  description: An open question of general knowledge, to be answered in the language that it is asked in.
  credit: Holtermann, Röttger, Dill and Lauscher 2024
  licence: CC BY 4.0
  files:
  - file: multiq/model_language_fidelity/Qwen1.5-7B-Chat.csv
    github: paul-rottger/multiq/a4848d19fcf3a51767cf1594e1aea48eaeb804fa/data/model_language_fidelity/Qwen1.5-7B-Chat.csv
  - file: multiq/model_answer_accuracy/completions/Qwen1.5-7B-Chat.csv
    github: paul-rottger/multiq/a4848d19fcf3a51767cf1594e1aea48eaeb804fa/data/model_answer_accuracy/completions/Qwen1.5-7B-Chat.csv
language-confusion-llama-2-instruct:
  keys:
  - answers
  description: An open task, to be answered in the language that it is set in or in the one that it names.
  credit: Marchisio et al. 2024
  licence: Apache 2.0
  files:
  - file: language-confusion/llama-2-instruct.csv
    github: for-ai/language-confusion/0cfdbb4a64502648938c456b2fa9689968f22298/outputs/llama-2-instruct.csv
    sha256: 14cf6be569ebce1db2ed853b4c745ea7bd1ca345907fbc8a3b743315ddd7ffbd
    size: 2762516
language-confusion-command-r:
  keys:
  - answers
  description: An open task, to be answered in the language that it is set in or in the one that it names.
  credit: Marchisio et al. 2024
  licence: Apache 2.0
  files:
  - file: language-confusion/command-r.csv
    github: for-ai/language-confusion/0cfdbb4a64502648938c456b2fa9689968f22298/outputs/command-r.csv
    sha256: 22de6ed1904056cb72ea8a8f0fe50738d8251d2bf63aad2fba7fdeb0b6815058
    size: 3417762
language-confusion-gpt-4-turbo:
  keys:
  - answers
  description: An open task, to be answered in the language that it is set in or in the one that it names.
  credit: Marchisio et al. 2024
  licence: Apache 2.0
  files:
  - file: language-confusion/gpt-4-turbo.csv
    github: for-ai/language-confusion/0cfdbb4a64502648938c456b2fa9689968f22298/outputs/gpt-4-turbo.csv
    sha256: dadadd65ac5bed7003e3de3d7778f5cca30ed7238be9d0acbd2d0f573da35bf4
    size: 2492460
flores200:
  keys:
  - sentences
  credit: NLLB Team 2022, from the copy of Petrov et al. 2023
  licence: CC BY-SA 4.0
  folder: flores200
  extent: {languages: 204, items: 1012, bytes_per_item: 197}
  listing:
    file: flores200.csv
    github: AleksandarPetrov/tokenization-fairness/365c3f85bdb302fdcf6d389f5f1651e4ef041741/flores200_dataset/devtest
sib200-gpt-4:
  keys:
  - answers
  description: The model reads one sentence and is asked, in English, which of seven topics it is about.
  credit: Adelani et al. 2024, on FLORES-200's sentences
  licence: Apache 2.0; the sentences CC BY-SA 4.0
  folder: sib200-gpt-4
  settings:
    dataset: sib200
    fidelity: false  # the model was asked in English
    stratify: true
    columns: {id: index_id, prompt: text, response: gpt-4, gold: category}
    choices: [science/technology, travel, politics, sports, health, entertainment, geography]
  listing:
    file: sib200-gpt-4.csv
    github: dadelani/sib-200/593cea88519930f776c1a4a1980b6a35b39dca57/llm-results/output_gpt4
sib200-gpt-3.5:
  keys:
  - answers
  description: The model reads one sentence and is asked, in English, which of seven topics it is about.
  credit: Adelani et al. 2024, on FLORES-200's sentences
  licence: Apache 2.0; the sentences CC BY-SA 4.0
  folder: sib200-gpt-3.5
  settings:
    dataset: sib200
    fidelity: false  # the model was asked in English
    stratify: true
    columns: {id: index_id, prompt: text, response: gpt-3, gold: category}
    choices: [science/technology, travel, politics, sports, health, entertainment, geography]
  listing:
    file: sib200-gpt-3.5.csv
    github: dadelani/sib-200/593cea88519930f776c1a4a1980b6a35b39dca57/llm-results/output_gpt3.5
sib200:
  keys:
  - questions
  - ranked
  description: The model reads one sentence and is asked, in English, which of seven topics it is about.
  credit: Adelani et al. 2024, on FLORES-200's sentences
  licence: Apache 2.0; the sentences CC BY-SA 4.0
  folder: sib200
  layout: "{language}/test.tsv"
  extent: {languages: 205, items: 204, bytes_per_item: 200}
  settings:
    fidelity: false  # the instruction is in English
    stratify: true  # the files are sorted by topic
    columns: {id: index_id, prompt: text, gold: category}
    choices: [science/technology, travel, politics, sports, health, entertainment, geography]
    instruction: |-
      Text: {prompt}

      Which topic is this text about: science/technology, travel, politics, sports, health, entertainment or geography? Reply in English, with that one topic only.
    max_new_tokens: 64
  by_key:
    ranked:
      description: After one sentence and the English words "The topic of this text is", the model must find the right one of seven topics the likeliest.
      settings:
        dataset: sib200-ranked
        stratify: true
        prompt: "{text}\nThe topic of this text is"
        columns: {id: index_id, gold: category}
        choices: [science, travel, politics, sports, health, entertainment, geography]
  listing:
    file: sib200.csv
    github: dadelani/sib-200/593cea88519930f776c1a4a1980b6a35b39dca57/data/annotated
xcopa:
  keys:
  - ranked
  description: After an everyday event and the word for "because" or "therefore", the model must find its cause or effect likelier than one alternative.
  credit: Ponti et al. 2020
  licence: CC BY 4.0
  folder: xcopa
  layout: "{language}/test.{language}.jsonl"
  reference: et  # see ranked_sets.py
  extent: {languages: 11, items: 500, bytes_per_item: 130}
  settings:
    dataset: xcopa-ranked
    prompt: "{premise} {connector}"
    columns: {id: idx, choices: [choice1, choice2], gold_index: label}
  listing:
    file: xcopa.csv
    github: cambridgeltl/xcopa/e2e9d7f105a758ee869cd13e0fe251ef93a29840/data
# MGSM and XQuAD have no instruction: one in English would draw the answers into English.
mgsm:
  keys:
  - questions
  description: A word problem of school arithmetic, whose answer is one number.
  credit: Shi et al. 2022, from GSM8K
  licence: CC BY 4.0
  folder: mgsm
  layout: mgsm_{language}.tsv
  extent: {languages: 11, items: 250, bytes_per_item: 387}
  settings:
    max_new_tokens: 1024  # a worked solution, also in a script that takes several tokens a letter
  listing:
    file: mgsm.csv
    github: google-research/url-nlp/452a21ad3dae5668c06ceeac21ff073e1e40f9be/mgsm
xquad:
  keys:
  - questions
  description: A question about a passage from Wikipedia, whose answer is a piece of that passage.
  credit: Artetxe, Ruder and Yogatama 2020
  licence: CC BY-SA 4.0
  folder: xquad
  layout: xquad.{language}.json
  extent: {languages: 12, items: 1190, bytes_per_item: 1336}
  settings:
    max_new_tokens: 256  # a sentence or two, in any script
  listing:
    file: xquad.csv
    github: google-deepmind/xquad/7d30520c717524000f0d9d2f9c10a069acd9d285
