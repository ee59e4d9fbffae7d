"""Synthetic written answers, in the ways that derivations are typed into Jupyter.

Each comes with the number of formulas that JupyterLab 4 typesets in it.
"""

DERIVATIONS = {
    "block under text": (1, "The loss is\n$$\nL\n=\n- y \\log p\n- (1-y) \\log (1-p)\n$$\nand we minimise it."),
    "bars in a table": (4, "| quantity | class 0 | class 1 |\n|---|:-:|--:|\n| $P(c|d)$ | 0.2 | 0.8 |\n| $\\|w\\|_2$ | $1.5$ | $|-3|$ |"),
    "line breaks": (2, "$$ a = b \\\\ c = d $$\n\n\\begin{gather}\nx = 1 \\\\ y = 2\n\\end{gather}"),
    "bare environments": (2, "\\begin{eqnarray}\nf &=& a - b \\\\\n &=& c\n\\end{eqnarray}\n\nand so\n\\begin{aligned}\n\\nabla L &= X^\\top (p - y) \\\\\n&= 0\n\\end{aligned}"),
    "two on a line": (2, "$$x = 1$$ and then $$y = 2$$"),
    "argmax with a tag": (2, "$$\\hat c = \\arg\\max_c \\; \\log P(c) + \\sum_i \\log P(w_i \\mid c) \\tag{1}$$ so $\\operatorname*{argmin}_{w} L$ follows."),
    "macros": (3, "$\\newcommand{\\pd}[2]{\\frac{\\partial #1}{\\partial #2}}$ By the chain rule, $\\pd{L}{w} = \\pd{L}{z}\\pd{z}{w}$:\n$$\\boxed{\\pd{L}{w} = (p - y)\\,\\boldsymbol{x}}$$"),
    "cancelling": (1, "~~First try~~ Second try:\n$$\\frac{y}{\\cancel{p}} \\cancel{p}(1-p) - \\frac{1-y}{\\cancel{1-p}} p \\cancel{(1-p)} = \\color{red}{y - p}$$"),
    "stars and underscores": (4, "We have $w^* = a_1 * b_1$ and $v^* = a_2 * b_2$, so *both* of $x_{i}$ and $y_{j}$ are **fixed**."),
    "steps in a list": (4, "1. Let $z = w^T x + b$.\n2. Then\n   $$\\sigma'(z) = \\sigma(z)(1 - \\sigma(z))$$\n3. Hence:\n   - for $y=1$ it is negative\n   - for $y=0$ it is positive"),
    "cases and a matrix": (1, "$$\\frac{\\partial p_i}{\\partial z_j} = \\begin{cases} p_i(1-p_i) & \\text{if } i = j \\\\ -p_i p_j & \\text{otherwise} \\end{cases} \\qquad J = \\begin{bmatrix} a & -b \\\\ -b & c \\end{bmatrix}$$"),
    "numbered align": (2, "\\begin{align}\nL &= -\\sum_{k=1}^K y_k \\log p_k \\label{loss}\\tag{2} \\\\\n  &= -z_y + \\log \\sum_k e^{z_k} && \\text{(one-hot $y$)}\n\\end{align}\nBy $\\eqref{loss}$ it is convex."),
    "less than": (3, "If $0<T<1$ the scores sharpen, and if $T>1$ they flatten; a < b & c > d as plain text. As $T \\to \\infty$ it is uniform."),
    "code beside maths": (1, "In code, `cost = $x + $y` and\n\n```python\nprice = \"$5 or $6\"\ng = X.T @ (p - y)\n```\n\nwhich is $X^T(p-y)$."),
    "a quotation": (2, "> **Claim.** $\\sum_k p_k = 1$.\n\n*Proof.* $\\sum_k \\frac{e^{z_k}}{\\sum_j e^{z_j}} = 1$ ∎\n\n---\nSee [the notes](https://example.org/notes)."),
    "html": (1, "<font color='blue'>My answer:</font> the rate is 10<sup>-3</sup>,<br>and <b>$\\lambda = 0.1$</b>.\n\n<center><i>centred</i></center>"),
    "braces": (2, "$$\\underbrace{\\log P(c)}_{\\text{prior}} + \\overbrace{\\sum_{w \\in V} n_w \\log \\theta_{cw}}^{\\text{likelihood}}$$ with $\\mathbb{1}\\{y = k\\}, \\mathcal{L}, \\mathbf{W} \\in \\mathbb{R}^{K \\times D}$"),
    "an array with rules": (1, "$$\\begin{array}{c|cc} & \\text{pos} & \\text{neg} \\\\ \\hline \\text{good} & \\frac{3+1}{10+5} & \\frac{1}{15} \\\\ \\text{bad} & 0.07 & 0.4 \\end{array}$$"),
    "unicode and spaces": (2, "So $ ∂L/∂w = (\u03c3(z) \u2212 y)·x $ and, with θ ≈ 0.5,\n\n$ \\left( \\frac{a}{b} \\right)^{2}\n= \\sqrt{c} \\approx 50\\% $"),
    "doubled brackets": (2, "#### Part (a)\nInline \\\\( a_1 - b_1 \\\\) and shown \\\\[ \\prod_{i=1}^{n} x_i \\\\]\n\n- [x] checked numerically"),
}  # fmt: skip

GLYPH_BOTTOMS = """[...document.querySelectorAll(".formula")].map(formula =>
  [...formula.querySelectorAll("use")].map(e => e.getBoundingClientRect()).filter(e => e.width).map(e => e.bottom))"""


def assert_drawn(bottoms):
    """Given what GLYPH_BOTTOMS finds on a page that starts with all of the derivations."""
    count = sum(count for count, _ in DERIVATIONS.values())
    assert sum(map(bool, bottoms[:count])) == count - 1  # One only defines a macro.
    a, _, _, c, _, _ = bottoms[5]
    assert c - a > 10  # The line is broken in `a = b \\ c = d`.
