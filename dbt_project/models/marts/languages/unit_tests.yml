unit_tests:
  - name: wals_is_joined_by_iso_code_through_macrolanguages_and_never_multiplies
    model: int_wals_genera
    given:
      - input: source('raw', 'language_codes')
        format: csv
        rows: |
          language,base_language,iso639_3,macrolanguage,macrolanguage_iso639_3
          de,de,deu,,
          zh,zh,zho,,
          zh-Hant,zh,zho,,
          hr,hr,hrv,sh,hbs
          bfa,bfa,bfa,,
          co,co,cos,,
      - input: source('raw', 'wals')
        format: csv
        rows: |
          wals_id,iso639_3,is_main_code,language,macrolanguage,genus,family
          ger,deu,true,de,,Germanic,IE
          gbe,deu,true,de,,Germanic,IE
          mnd,cmn,true,zh,,Chinese,ST
          scr,hbs,true,sr,sh,Slavic,IE
          bar,bfa,true,bfa,,East,ES
          kuk,bfa,true,bfa,,West,ES
          cos,xyz,true,xyz,,Decoy,Decoy
    expect:
      format: csv
      rows: |
        language,genus,is_indirect,is_ambiguous
        de,Germanic,false,false
        zh,Chinese,true,false
        zh-Hant,Chinese,true,false
        hr,Slavic,true,false
        bfa,East,false,true

  - name: a_genus_is_inferred_only_where_the_nearest_relatives_agree
    model: int_clade_genera
    given:
      - input: source('raw', 'wals')
        rows:
          - {iso639_3: a, genus: G, family: F}
          - {iso639_3: b, genus: G, family: F}
          - {iso639_3: c, genus: H, family: F}
      - input: source('raw', 'uriel_clades')
        format: sql
        rows: |
          select unnest(['a', 'b', 'near']) as iso639_3, 'branch' as clade
          union all select unnest(['a', 'b', 'near', 'c', 'far']), 'family'
    expect:
      rows:
        - {iso639_3: near, wals_genus: null, genus: G}
        - {iso639_3: c, wals_genus: H, genus: G}  # a miss: its own entry is not consulted

  - name: wals_comes_before_the_supplement_and_that_before_inference
    model: int_genera
    given:
      - input: source('raw', 'language_codes')
        format: sql
        rows: |
          select unnest(['ht', 'la', 'sco', 'qaa', 'kea', 'pga']) as language,
              language as base_language, language as iso639_3, null as macrolanguage
      - input: ref('stg_stamps')
        rows: [{asset: wals, details: '{"origin": "catalogue"}'}]
      - input: ref('int_wals_genera')
        rows:
          - {language: ht, genus: Creoles, family: other, is_indirect: false, is_ambiguous: false}
          - {language: pga, genus: Semitic, family: AA, is_indirect: true, is_ambiguous: false}
      - input: ref('creoles')
        rows: [{language: ht}, {language: kea}, {language: pga}]
      - input: ref('genus_supplement')
        rows: [{language: ht, genus: X, family: X}, {language: la, genus: Italic, family: IE}]
      - input: ref('int_clade_genera')
        rows:
          - {iso639_3: la, genus: Romance, family: IE}
          - {iso639_3: sco, genus: Germanic, family: IE}
          - {iso639_3: kea, genus: Romance, family: IE}
      - input: ref('genus_inference')
        rows: [{is_used: true}]
    expect:
      format: csv
      rows: |
        language,genus,family,genus_source
        ht,Creoles,Creoles,wals
        la,Italic,IE,supplement
        sco,Germanic,IE,uriel_inferred
        qaa,,,
        kea,Creoles and Pidgins,Creoles and Pidgins,supplement
        pga,Creoles and Pidgins,Creoles and Pidgins,supplement

  - name: distance_is_the_angle_over_shared_features
    model: int_feature_distances
    overrides:
      vars: {min_shared_features: 2}
    given:
      - input: source('raw', 'language_codes')
        rows:
          - {language: ar, iso639_3: ara, main_member: arb, is_studied: true}
          - {language: en, iso639_3: eng, is_studied: true}
      - input: source('raw', 'uriel_features')
        format: csv
        rows: |
          feature_set,iso639_3,feature,value
          syntax,eng,x,1
          syntax,eng,y,1
          syntax,ara,x,1
          syntax,arb,x,1
          syntax,arb,y,0
          syntax,arb,z,1
          inventory,eng,x,1
          inventory,eng,y,0
          inventory,ara,x,0
          inventory,ara,y,1
          inventory,arb,x,1
          inventory,arb,y,0
          phonology,eng,x,1
          phonology,ara,x,1
    expect:
      # Syntax is arb's, which knows more: 45 degrees. Inventory is ara's, on a tie: 90 degrees.
      format: csv
      rows: |
        feature_set,language_a,distance,n_features
        syntax,ar,0.5,2
        syntax,en,0.5,2
        inventory,ar,1,2
        inventory,en,1,2
        phonology,ar,,1
        phonology,en,,1

  - name: genealogy_is_the_angle_between_lineages
    model: int_genealogy_distances
    given:
      - input: source('raw', 'language_codes')
        rows:
          - {language: a, iso639_3: macro, main_member: a, is_studied: true}
          - {language: b, iso639_3: b, is_studied: true}
          - {language: unlisted, iso639_3: c, is_studied: true}
      - input: source('raw', 'uriel_clades')
        format: csv
        rows: |
          iso639_3,clade
          macro,family
          a,family
          a,branch
          b,family
    expect:
      format: csv
      rows: |
        language_a,language_b,distance
        a,b,0.5
        b,a,0.5
        a,unlisted,
        unlisted,a,
        b,unlisted,
        unlisted,b,

  - name: a_second_script_takes_its_languages_distances_unless_it_has_its_own
    model: int_own_distances
    given:
      - input: source('raw', 'language_codes')
        rows:
          - {language: ar-Latn, base_language: ar, is_studied: true}
          - {language: en, base_language: en, is_studied: true}
      - input: source('raw', 'distances')
        format: csv
        rows: |
          feature_set,language_a,language_b,distance
          km,ar,en,4000
          looks,ar,en,1
          looks,ar-Latn,en,0.25
    expect:
      format: csv
      rows: |
        feature_set,language_a,distance
        km,ar-Latn,4000
        km,en,4000
        looks,ar-Latn,0.25
        looks,en,0.25
