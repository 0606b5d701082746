<clones>
<systeminfo processor="clonefate" system="{{ system }}" granularity="{{ granularity }}" threshold="{{ threshold }}%" minlines="{{ min_lines }}" maxlines="{{ max_lines }}"/>
<cloneinfo npcs="{{ fragments }}" npairs="{{ pairs }}"/>
<runinfo ncompares="0" cputime="0"/>
<classinfo nclasses="{{ classes.len() }}"/>
{% for class in classes %}
<class classid="{{ loop.index }}" nclones="{{ class.copies.len() }}" nlines="{{ class.lines }}" similarity="{{ class.similarity }}">
{%- for copy in class.copies %}
<source file="{{ copy.path }}" startline="{{ copy.start_line }}" endline="{{ copy.end_line }}" pcid="{{ copy.number }}"></source>
{%- endfor %}
</class>
{% endfor %}
</clones>
