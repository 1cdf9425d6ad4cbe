# What jq has and jaq's library lacks, or does otherwise.

# jaq deletes one path after another, so that del(.[0, 1]) takes the first and the third, and it fails under a null.
def delpaths($paths):
  reduce ($paths | unique | reverse[]) as $path (.;
    if $path == [] then null
    elif getpath($path[:-1]) | . != null and has($path[-1]) then getpath($path) |= empty
    end);
def del(f): delpaths([path(f)]);

def IN(values): . as $value | any(values; . == $value);
def IN(source; values): any(source == values; .);
def INDEX(rows; key): reduce rows as $row ({}; .[$row | key | tostring] = $row);
def INDEX(key): INDEX(.[]; key);

def cells(escape): map(if isstring then escape elif . == null then "" elif . >= [] then error("a row cannot hold \(type)s") else tojson end);
def replaced($old; $new): split($old) | join($new);
def @csv: cells("\"" + replaced("\""; "\"\"") + "\"") | join(",");
def @tsv: cells(replaced("\\"; "\\\\") | replaced("\t"; "\\t") | replaced("\n"; "\\n") | replaced("\r"; "\\r")) | join("\t");
