"""Altered copies of a real warehouse."""

import duckdb


def copy_of(workspace):
    connection = duckdb.connect()
    path = str(workspace / "warehouse.duckdb").replace("'", "''")
    connection.execute(f"attach '{path}' as published (read_only)")
    for (table,) in connection.sql("select table_name from duckdb_tables()").fetchall():
        connection.execute(f"create table memory.main.{table} as from published.{table}")
    connection.execute("detach published")
    return connection


def saved(connection, folder):
    """A workspace that holds only this warehouse."""
    folder.mkdir()
    connection.execute(f"attach '{folder}/warehouse.duckdb' as saved; copy from database memory to saved; detach saved")
    return folder


def keep_only(connection, *names):
    for table in set(tables(connection)) - {"analyses", "build", "models", "languages", *names}:
        connection.execute(f"delete from {table}")


def add_conditions(connection):
    """Makes `imported` the decoder with a system prompt, and gives both a numeric tag."""
    connection.execute("""
        update models set source = './decoder', revision = null, tags = '{"rate": 1e-7, "run": "a"}'
            where model in ('decoder', 'imported');
        update models set conditions = '{"system": "Be brief."}', tags = '{"rate": 3e-7, "run": "a"}'
            where model = 'imported';
    """)


def tables(connection):
    return [table for (table,) in connection.sql("show tables").fetchall()]


def replace_everywhere(connection, old, new):
    columns = "select table_name, column_name from duckdb_columns() where data_type = 'VARCHAR' and not internal"
    for table, column in connection.sql(columns).fetchall():
        connection.execute(f'update {table} set "{column}" = ? where "{column}" = ?', [new, old])


def enlarge(connection, n_models, n_languages=200, n_word_languages=107, n_layers=31, n_pair_layers=7):
    """Every analysis at the papers' size. Figures are uniform noise, which compresses worst.

    The page keeps three layers of this many pairs, whether there are 7 or 31, and 7 are quicker to make.
    """
    connection.execute(f"""
        create macro noise(key) as hash(key) % 1000003 / 1000003;
        create temp table m as select 'model-' || range as model from range({n_models});
        create temp table l as select range::integer as layer from range({n_layers});
        create temp table c as
            select range as i, 'x' || range as language, 'Genus ' || range % 48 as genus
            from range({n_languages});
        create temp table few as from c where i < 13;
        create temp table g as select distinct genus from c;
        create temp table f as select distinct feature_set from typology_correlations;
        create temp table t as select unnest(['attention_jsd', 'hidden_cosine']) as measure;
        create temp table h as select unnest([20, 50, 100]) as threshold;
        insert into languages by name
            select language, 'Language ' || i as name, genus, 'Family ' || i % 48 // 3 as family from c;
    """)
    keys = {
        "analyses": "m.*, analysis, 'published' as status from m, (select distinct analysis from analyses)",
        "models": "* from m",
        "answer_headlines": "* from m",
        "language_profile": "m.*, language, 'Language ' || i as name, genus from m, c",
        "language_scores": "m.*, language, metric from m, c, (select distinct metric from language_scores)",
        "language_differences": "m.*, language, metric from m, c, (select distinct metric from language_scores)",
        "english_alignment": "m.*, l.*, language from m, l, c",
        "geometry_links": "* from m, l, (select distinct behaviour from geometry_links)",
        "fact_accuracy": "m.*, language from m, c where i < 53",
        "fact_consistency": "m.*, a.language as language_a, b.language as language_b from m, c a, c b "
        "where a.i < 53 and b.i < 53 and a.i != b.i",
        "fidelity_by_model": "* from m",
        "fidelity_by_genus": "* from m, g",
        "fidelity_by_language": "m.*, language from m, c",
        "genus_confusion": "m.*, a.genus as prompt_genus, b.genus as response_genus from m, g a, g b",
        "switch_scores": "* from m, h",
        "switch_matrix": "m.*, h.*, a.genus as source_genus, b.genus as target_genus from m, h, g a, g b",
        "model_differences": """a.model as model_a, b.model as model_b, metric, threshold
            from m a, m b, (select distinct metric, threshold from model_differences)
            where a.model != b.model""",
        "responses": """m.*, language, language as prompt_code, range::varchar as question_id,
            'en' as response_language, ['answer', 'echo', 'loop', 'unclear'][range % 4 + 1] as kind,
            array_to_string([md5(concat(model, i, range, part)) for part in range(20)], ' ') as response
            from m, c, range(20)""",
        "language_similarity": f"""m.*, l.*, unit, a.language as language_a, b.language as language_b
            from m, l, c a, c b, (values ('word', {n_word_languages}), ('sentence', {n_languages})) units(unit, n)
            where a.i < n and b.i < n and a.language < b.language and layer < {n_pair_layers}""",
        "probe_transfer": "m.*, l.*, a.language as source_language, b.language as target_language "
        "from m, l, few a, few b",
        "tree_distances": "m.*, l.*, t.*, a.language as input_language, b.language as gold_language "
        "from m, l, t, few a, few b where layer > 0",
        "tree_examples": "m.*, l.*, t.*, language from m, l, t, few where layer > 0",
        "correlation_differences": """a.model as model_a, b.model as model_b, signal, feature_set, metric
            from m a, m b, (select distinct signal, feature_set, metric from correlation_differences)
            where a.model != b.model""",
        "probe_tree_correlations": "* from m, l, t where layer > 0",
        "typology_correlations": """m.*, l.*, f.*, signal, scope, language from m, l, f, (
            select distinct signal, scope, if(scope = 'matrix', null, few.language) as language
            from typology_correlations, few where signal not in ('rankc', 'carry_over'))""",
    }
    for table, query in keys.items():
        _fill(connection, table, f"select {query}")


def _fill(connection, table, keys):
    """Rows for these keys. Other text and counts are those of one real row, and each fraction is noise."""
    given = connection.sql(keys).columns
    columns = connection.sql(f"select column_name, column_type from (describe {table})").fetchall()
    values = [
        f'keys."{name}"'
        if name in given
        else f"noise(keys.row * 64 + {index})"
        if kind == "DOUBLE"
        else f'example."{name}"'
        for index, (name, kind) in enumerate(columns)
    ]
    connection.execute(f"""
        insert into {table} select {", ".join(values)}
        from (select *, row_number() over () as row from ({keys})) keys, (from {table} limit 1) example
    """)


def add_scores(connection):
    """Plants Arabic in two scripts, ranked questions with an untrained decoder, a clear difference and requirements."""
    connection.execute("""
        update models set is_untrained = true where model = 'decoder';
        insert into language_profile
            select * replace ('ar-Latn' as language, 'Arabic (Latin)' as name, 'Latn' as script)
            from language_profile where (model, language) = ('imported', 'ar');
        insert into language_scores select * replace ('ar-Latn' as language)
            from language_scores where (model, language) = ('imported', 'ar');
        update fidelity_by_language set accuracy = 0.635 where (model, language) = ('imported', 'ar');
        update language_profile set accuracy = 0.4 where model = 'imported';
        update language_scores set n = 204, n_items = 204, value = case language
            when 'ar' then 0.721 when 'ar-Latn' then 0.549 when 'mr' then 0.1
            else 0.75 + hash(language) % 200 / 1000 end
            where (model, metric) = ('imported', 'accuracy');

        insert into answer_headlines by name
            select unnest(['decoder', 'encoder']) as model, 'topics' as dataset, 'ranked' as kind, 0.4 as accuracy,
                200 as n_questions, 600 as n_prompts, 600 as n_accuracy, 0.1 as genus_lift, 0.001 as genus_lift_q,
                1 as threshold;
        insert into language_scores by name
            select *, 'topics' as dataset, 'accuracy' as metric, 200 as n, 200 as n_items, 0.25 as guess from (values
                ('encoder', 'en', 0.75), ('encoder', 'de', 0.5), ('encoder', 'fr', 0.28),
                ('decoder', 'en', 0.15), ('decoder', 'de', 0.05), ('decoder', 'fr', 0.2)
            ) scores(model, language, value);
        update language_scores set value_low = value - 0.04, value_high = value + 0.04 where n >= 200;
        insert into ranked_answers by name
            select 'encoder' as model, 'topics' as dataset, 'fr' as language, range::varchar as question_id,
                'It is about' as prompt, ['sports', 'health'] as choices, choices[range % 2 + 1] as gold,
                if(range = 0, 'health', 'sports') as choice from range(4);

        delete from language_differences;
        insert into language_differences by name
            select *, 'accuracy' as metric, 200 as n, value - baseline_value as difference,
                difference - 0.05 as difference_low, difference + 0.05 as difference_high from (values
                ('imported', 'decoder', 'starter', 'ar', 0.721, 0.2, 0.0001, 'better'),
                ('imported', 'decoder', 'starter', 'de', 0.8, 0.79, 0.9, 'not clear'),
                ('decoder', 'encoder', 'topics', 'en', 0.15, 0.75, 1e-9, 'worse')
            ) differences(model, baseline, dataset, language, value, baseline_value, q, outcome);
        insert into requirements by name
            select 1 as requirement, model, dataset, language, metric, 0.6 as at_least, value, value_low, value_high, n,
                if(language = 'ar', 'pass', 'fail') as status, if(language = 'ar', null, 'too low') as reason
            from language_scores where (model, metric) = ('imported', 'accuracy') and language in ('ar', 'mr');
    """)
