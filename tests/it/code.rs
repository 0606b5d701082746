//! C functions for scripted histories.

/// A function of about a hundred tokens. `list` and `sum` name two of its variables.
pub fn total(name: &str, list: &str, sum: &str) -> String {
    format!(
        "int {name}(struct node *{list}, int limit)
{{
    int {sum} = 0;
    char *buffer = malloc(limit);

    while ({list} != NULL) {{
        if ({list}->weight > limit) {{
            report({list}->name, {list}->weight);
            return -1;
        }}
        {sum} += {list}->weight * 2;
        append(buffer, {list}->name, {sum});
        {list} = {list}->next;
    }}
    flush(buffer, limit);
    free(buffer);
    return {sum};
}}
"
    )
}

/// [`total`] with its usual variable names.
pub fn copy(name: &str) -> String {
    total(name, "list", "sum")
}

/// A function that has nothing in common with [`total`].
pub fn other(name: &str) -> String {
    format!(
        "void {name}(double grid[8][8], double scale)
{{
    for (unsigned x = 0; x < 8; x++)
        for (unsigned y = 0; y < 8; y++)
            grid[x][y] = x == y ? scale : grid[y][x] / scale - grid[x][x];
}}
"
    )
}
