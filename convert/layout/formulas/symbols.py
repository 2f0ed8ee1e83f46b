"""The signs of mathematics: the part that each plays, and its name in LaTeX. KaTeX knows every name here."""

from enum import Enum, auto


class Role(Enum):
    LETTER = auto()
    WORD = auto()
    FUNCTION = auto()
    NUMBER = auto()
    BINARY = auto()
    RELATION = auto()
    LARGE = auto()
    OPEN = auto()
    CLOSE = auto()
    BAR = auto()
    """It opens or closes, or stands between two things."""
    PUNCTUATION = auto()
    ACCENT = auto()
    SYMBOL = auto()
    BUILT = auto()
    TEXT = auto()
    """A sign of prose, such as a hyphen or a quotation mark."""


def _named(pairs: str) -> dict[str, str]:
    """Each word is a sign and its command. A sign alone stands for itself."""
    return {word[0]: f"\\{word[1:]}" if word[1:] else word for word in pairs.split()}


_BY_ROLE = {
    Role.LETTER: _named(
        "αalpha βbeta γgamma δdelta ϵepsilon εvarepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa ϰvarkappa λlambda μmu"
        " νnu ξxi οomicron πpi ϖvarpi ρrho ϱvarrho σsigma ςvarsigma τtau υupsilon ϕphi φvarphi χchi ψpsi ωomega"
        " ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega ϝdigamma ℓell ℏhbar ıimath ȷjmath ℘wp"
        " ℵaleph ℶbeth ℜRe ℑIm"
    ),
    Role.BINARY: _named(
        "+ − ±pm ∓mp ×times ÷div ⋅cdot ∗ast ⋆star ∘circ •bullet ∩cap ∪cup ⊎uplus ⊓sqcap ⊔sqcup ∧wedge ∨vee ∖setminus"
        " ⊕oplus ⊖ominus ⊗otimes ⊘oslash ⊙odot ⋄diamond ≀wr ⨿amalg ⋉ltimes ⋊rtimes ⊞boxplus ⊠boxtimes ◁triangleleft"
        " ▷triangleright ⊻veebar"
    )
    | {"−": "-"},
    Role.RELATION: _named(
        "= < > ≤leq ≥geq ⩽leqslant ⩾geqslant ≦leqq ≧geqq ≠neq ≈approx ≡equiv ∼sim ≃simeq ≅cong ≍asymp ≐doteq ∝propto"
        " ≪ll ≫gg ⋘lll ⋙ggg ≲lesssim ≳gtrsim ≺prec ≻succ ⪯preceq ⪰succeq ≼preccurlyeq ≽succcurlyeq ⊂subset ⊃supset"
        " ⊆subseteq ⊇supseteq ⊊subsetneq ⊋supsetneq ⊏sqsubset ⊐sqsupset ⊑sqsubseteq ⊒sqsupseteq ∈in ∉notin ∋ni ⊢vdash"
        " ⊣dashv ⊨models ⊩Vdash ∣mid ∤nmid ⋈bowtie ⋔pitchfork ≜triangleq ≔coloneqq ⊴trianglelefteq ∴therefore ∵because"
        " ←leftarrow →to ↔leftrightarrow ⇐Leftarrow ⇒Rightarrow ⇔Leftrightarrow ⟵longleftarrow ⟶longrightarrow"
        " ⟷longleftrightarrow ⟸Longleftarrow ⟹Longrightarrow ⟺Longleftrightarrow ↦mapsto ⟼longmapsto ↑uparrow"
        " ↓downarrow ⇑Uparrow ⇓Downarrow ↕updownarrow ↗nearrow ↘searrow ↙swarrow ↖nwarrow ↪hookrightarrow"
        " ↩hookleftarrow ↠twoheadrightarrow ⇀rightharpoonup ⇁rightharpoondown ↼leftharpoonup ↽leftharpoondown"
        " ⇌rightleftharpoons ⇋leftrightharpoons ⇄rightleftarrows ⇝rightsquigarrow ⊸multimap ≰nleq ≱ngeq ⊈nsubseteq"
    ),
    Role.LARGE: _named(
        "∑sum ∏prod ∐coprod ∫int ∬iint ∭iiint ∮oint ⋃bigcup ⋂bigcap ⨆bigsqcup ⨄biguplus ⋀bigwedge ⋁bigvee ⨁bigoplus"
        " ⨂bigotimes ⨀bigodot"
    ),
    Role.OPEN: _named("( [ {{ ⟨langle ⌊lfloor ⌈lceil ⟦llbracket"),
    Role.CLOSE: _named(") ] }} ⟩rangle ⌋rfloor ⌉rceil ⟧rrbracket"),
    Role.BAR: _named("| ‖|"),
    Role.PUNCTUATION: _named(", ; : ."),
    Role.ACCENT: _named("ˆhat ˜tilde ¯bar ˙dot ¨ddot ˇcheck ˘breve ´acute `grave ˚mathring \u20d7vec"),
    Role.SYMBOL: _named(
        "/ ! * ′prime ∂partial ∇nabla ∞infty ∀forall ∃exists ∄nexists ¬neg ∅emptyset ⊥perp ⊤top ⊺intercal ∠angle"
        " △triangle □square ◊lozenge †dagger ‡ddagger ♯sharp ♭flat ♮natural √surd …ldots ⋯cdots ⋮vdots ⋱ddots %% ##"
        " °degree \\backslash \u0338not ⏞overbrace ⏟underbrace"
    ),
}
COMMANDS = {sign: command for signs in _BY_ROLE.values() for sign, command in signs.items()}
ROLES = {sign: role for role, signs in _BY_ROLE.items() for sign in signs}
OPERATORS = (Role.BINARY, Role.RELATION)

PLAIN_FORMS = str.maketrans(
    "µ∆\u2126ħ·◦∙∥∶⧵\u2329\u232a\u3008\u3009\u0302\u0303\u0304\u0305ˉ‾\u0307\u0308\u030c\u0306\u0301\u0300\u030a",
    "μΔΩℏ⋅∘•‖:∖⟨⟩⟨⟩ˆ˜¯¯¯¯˙¨ˇ˘´`˚",
)
"""Fonts give one sign under several characters."""

WITH_LIMITS = frozenset(["lim", "liminf", "limsup", "max", "min", "sup", "inf", "det", "gcd", "Pr", "argmax", "argmin"])
FUNCTIONS = WITH_LIMITS | frozenset(
    [
        "sin",
        "cos",
        "tan",
        "cot",
        "sec",
        "csc",
        "sinh",
        "cosh",
        "tanh",
        "coth",
        "arcsin",
        "arccos",
        "arctan",
        "exp",
        "log",
        "ln",
        "lg",
        "arg",
        "deg",
        "dim",
        "hom",
        "ker",
    ]
)
OTHER_FUNCTIONS = frozenset(
    [
        "mod",
        "tr",
        "Tr",
        "sgn",
        "sign",
        "diag",
        "rank",
        "span",
        "erf",
        "lcm",
        "div",
        "grad",
        "curl",
        "Re",
        "Im",
        "Var",
        "Cov",
        "supp",
    ]
)
"""LaTeX has no command for these."""

MATRICES = {"()": "pmatrix", "[]": "bmatrix", "{}": "Bmatrix", "||": "vmatrix", "‖‖": "Vmatrix", "{": "cases"}
UNKNOWN = "\ufffd"
