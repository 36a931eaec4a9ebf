<?xml version="1.0" encoding="UTF-8"?>
{%- import "exercises/question.html" as question with context %}
<quiz>
<question type="category">
<category><text>$course$/top/MarginLab/{{ series }}</text></category>
</question>
{%- for assignment in assignments %}
{%- set exercise = assignment.exercise %}
{%- set unknown_groups = answers.list_unknowns(exercise) %}
<question type="cloze">
{#- Moodle sorts names as text, so the number is padded. #}
<name><text>{{ get_text("exercise", number="%03d" % assignment.number) }} ({{ series }})</text></name>
<questiontext format="html">
<text><![CDATA[<p>{{ format_question(exercise) }} {{ get_text("legend") }}</p>
<p><img src="@@PLUGINFILE@@/points.svg" alt="{{ get_text('figure') }}" style="max-width: 100%"></p>
{{ question.render_points(exercise) }}
<p>{{ get_text("decimals") }}</p>
{%- for unknowns in unknown_groups %}{% for unknown in unknowns %}
<p>{{ unknown.symbol }} = {{ unknown.format_cloze() }}</p>
{%- endfor %}{% endfor %}]]></text>
<file name="points.svg" path="/" encoding="base64">{{ encode_base64(question.render_figure(exercise)) }}</file>
</questiontext>
<generalfeedback format="html">
<text><![CDATA[
{%- for unknowns in unknown_groups %}<p>{% for unknown in unknowns %}{{ unknown.symbol }} = {{ format_plain(unknown.value) }}{{ "; " if not loop.last }}{% endfor %}</p>{% endfor -%}
]]></text>
</generalfeedback>
<penalty>0.3333333</penalty>
<hidden>0</hidden>
</question>
{%- endfor %}
</quiz>
