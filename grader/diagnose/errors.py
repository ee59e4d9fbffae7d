"""Python's and NumPy's common exceptions, in plain words. Each hint holds whatever the cause."""

import re

# A pattern for "Class: message", and what to say. Its groups fill the braces.
_HINTS = {
    r"TypeError: only .*arrays can be converted": "It gives a whole array to something that takes one number, such as a function of `math`, `int` or `float`. NumPy's own functions work on every entry.",
    r"TypeError: (?:unsupported operand type\(s\) for \^|ufunc 'bitwise_xor')": "In Python `^` is not a power. That is written `**`.",
    r"TypeError: .*(?:'builtin_function_or_method'|'method'|'function')": "It uses a function or method where its result is needed. Are the brackets of a call missing?",
    r"(?:Type|Attribute)Error: .*(?:'NoneType'|NoneType)": "A value here is None. That is what a function without a `return` gives, and so do methods that work in place, such as `sort` and `append`.",
    r"TypeError: 'tuple' object is not callable": "A tuple is followed by round brackets, as if it were a function. `shape` is a tuple, and takes square ones.",
    r"TypeError: '([\w.]+)' object is not callable": "A value of type {0} is followed by round brackets, as if it were a function. Indexing takes square ones, a product needs its `*`, and a variable can hide a function of the same name.",
    r"TypeError: '(set|dict_\w+|generator|map|zip|filter)' object is not subscriptable": "A {0} has no positions, so it cannot be indexed. Test it with `in`, or make a list of it.",
    r"(?:TypeError: '(?:int|float|numpy\.\w+\d)' object is not (?:subscriptable|iterable)|IndexError: invalid index to scalar|TypeError: (?:object of type '(?:int|float|numpy\.\w+\d)' has no len|len\(\) of unsized|iteration over a 0-d))": "It treats a single number as if it held several. To loop that many times, use `range`. Otherwise look for a sum or a maximum that took the whole array.",
    r"TypeError: Cannot interpret '.*' as a data type": "NumPy took the second argument for a dtype. A shape is a tuple with brackets of its own, and an option such as `keepdims` is given by name.",
    r"TypeError: (?:'(?:numpy\.)?float\d*' object cannot be interpreted as an integer|.*indices must be integers.*float)": "A float is used as a count or an index. `/` always gives a float, and so do arrays made by `np.zeros`.",
    r"TypeError: list indices must be integers or slices, not (\w+)": "A list is indexed with a {0}. A list takes one whole number: it is neither a dict nor an array.",
    r"TypeError: unhashable type: '([\w.]+)'": "A whole {0} is used as a key, or looked up in a set or a dict. Is a loop over its items missing?",
    r"TypeError: (?:can't multiply sequence|can only concatenate list|unsupported operand type\(s\) for .*'list'|bad operand type for unary .*'list')": "It does arithmetic on a list. Only an array does that entry by entry.",
    r"TypeError: cannot unpack non-iterable": "It unpacks one value into several names.",
    r"TypeError: (?:\w+\.)*(\w+)\(\) missing \d+ required .*?: (.*)": "`{0}` is called without {1}.",
    r"TypeError: (?:'axis' is an invalid keyword argument for (?:sum|max|min)|(?:sum|max|min)\(\) got an unexpected keyword argument 'axis')": "Python's own `sum`, `max` and `min` are not NumPy's, and know nothing of `axis`.",
    r"TypeError: .*got an unexpected keyword argument '(\w+)'": "The function that is called has no parameter `{0}`. Check its spelling.",
    r"TypeError: (?:\w+\.)*(\w+)\(\) takes .* given": "`{0}` is called with another number of arguments than it takes.",
    r"\w*UFunc\w*Error: Cannot cast ufunc": "An operator such as `/=` or `+=` tries to put fractions into an array of integers. The array keeps the dtype that it was made with.",
    r"ValueError: (?:operands could not be broadcast together with shapes|non-broadcastable output operand with shape) (\(.*?\)).*?(\(.*?\))": "Arrays of shapes {0} and {1} meet entry by entry. NumPy lines shapes up from the right, and these do not fit. Look for a sum over the wrong axis or without `keepdims`, a missing transpose, or `*` in place of `@`.",
    r"ValueError: (?:matmul: Input operand . has a mismatch|shapes .* not aligned)": "In a matrix product, the left side must have as many columns as the right has rows. One side needs a transpose, or the two are in the wrong order.",
    r"ValueError: matmul: Input operand . does not have enough dimensions": "`@` is given a single number. A number is multiplied with `*`.",
    r"ValueError: could not broadcast input array from shape (\(.*?\)) into shape (\(.*?\))": "It stores an array of shape {0} in a place of shape {1}.",
    r"ValueError: The truth value of an? (?:array|Series|DataFrame)": "A whole array is used as one condition, as by `if`, `and`, `or` or Python's own `max`. To choose entry by entry, use `np.where` or a mask.",
    r"ValueError: setting an array element with a sequence": "It puts several values where one number goes, or builds an array from rows of different lengths.",
    r"ValueError: (?:math domain error|expected a (?:positive|nonnegative) input)": "It takes the log or the root of a number that has none, such as the log of 0.",
    r"ValueError: (?:too many|not enough) values to unpack": "The names on the left are not as many as the values on the right. A dict gives only its keys, unless you ask for `items()`.",
    r"ValueError: cannot reshape array of size (\d+) into shape (.*)": "The array has {0} entries, which do not fill the shape {1}.",
    r"ValueError: (?:zero-size array|(?:max|min)\(\) (?:arg|iterable argument) is)": "It takes the largest or smallest of nothing: the collection is empty here.",
    r"AxisError: axis (-?\d+) is out of bounds for array of dimension (\d+)": "It asks for axis {0} of an array with {1} dimension(s). Axes count from 0, and -1 is the last one whatever their number.",
    r"IndexError: too many indices for array: array is (\d+)-dimensional, but (\d+)": "It gives {1} indices to an array with {0} dimension(s).",
    r"IndexError: tuple index out of range": "It asks a tuple for an item that it lacks. The `shape` of a vector has only one.",
    r"IndexError: index (-?\d+) is out of bounds for axis (\d+) with size (\d+)": "It asks for index {0} along axis {1}, whose length is {2}. Indices count from 0. Is the array's size, or the axis, the one that you meant?",
    r"IndexError: boolean index did not match": "The mask is not as long as the axis that it picks from.",
    r"IndexError: (?:arrays used as indices|only integers, slices)": "An array is indexed with something other than whole numbers, such as floats or words.",
    r"IndexError: (?:list|string) (?:assignment )?index out of range": "It reaches past the end of a list. The last index is one less than the length, and an empty list has none.",
    r"KeyError: (.{1,60})": "It looks up {0}, which is not among the keys. Is a key that has not been seen handled?",
    r"ZeroDivisionError": "It divides by zero here. Which count or length can be 0?",
    r"OverflowError: math range error": "The exponential is too large for a float.",
    r"RecursionError": "It calls itself without end.",
    r"RuntimeError: (?:dictionary|Set) changed size": "It adds to or deletes from a collection while looping over it.",
    r"UnboundLocalError: .*?variable '(\w+)'": "`{0}` is read before this function has given it a value. It needs one on every path, before any `+=`.",
    r"AttributeError: module '([\w.]+)' has no attribute '(\w+)'": "`{0}` has nothing called `{1}`. Check its spelling, and which library has it.",
    r"AttributeError: '([\w.]+)' object has no attribute '(\w+)'": "The value here is of type {0}, which has no `{1}`. Check the spelling, that it is set before this line, and that the type is the one you meant.",
    r"NotImplementedError": "A `raise NotImplementedError` from the template is still here. Delete it once the code is written.",
}  # fmt: skip


def plain_words(message: str) -> str | None:
    for pattern, hint in _HINTS.items():
        if match := re.match(pattern, message):
            return hint.format(*match.groups())
    return None
