<?xml version="1.0" encoding="UTF-8"?>
<pmd-cpd>
{%- for class in classes %}
  <duplication lines="{{ class.lines }}" tokens="{{ class.tokens }}">
  {%- for copy in class.copies %}
    <file line="{{ copy.start_line }}" endline="{{ copy.end_line }}" path="{{ copy.path }}"/>
  {%- endfor %}
    <codefragment>{{ class.code() }}</codefragment>
  </duplication>
{%- endfor %}
</pmd-cpd>
