<?xml version="1.0" encoding="UTF-8"?>
{#- The schema requires a time. A fixed one keeps the output the same from run to run. #}
<pmd-cpd version="1.0.0" pmdVersion="clonefate {{ env!("CARGO_PKG_VERSION") }}" timestamp="1970-01-01T00:00:00Z">
{%- for (path, tokens) in files %}
  <file path="{{ path }}" totalNumberOfTokens="{{ tokens }}"/>
{%- endfor %}
{%- for class in classes %}
  <duplication lines="{{ class.lines }}" tokens="{{ class.tokens }}">
  {%- for copy in class.copies %}
    <file line="{{ copy.start_line }}" endline="{{ copy.end_line }}" path="{{ copy.path }}" column="{{ copy.start_column }}" endcolumn="{{ copy.end_column }}" begintoken="{{ copy.first_token }}" endtoken="{{ copy.last_token }}"/>
  {%- endfor %}
    <codefragment>{{ class.code() }}</codefragment>
  </duplication>
{%- endfor %}
</pmd-cpd>
