// Classes of floats.

include "Base.td"

class Vyre_ClassifyOp<int id, string mnemonic, string summary, string text>
    : Vyre_UnaryOp<id, mnemonic, summary, Floats, "bool"> {
  let description = text;
  let composition = "Classify";
}

def Vyre_IsNanOp : Vyre_ClassifyOp<180, "is_nan", "NaN test",
    "Whether `x` is any NaN.">;
def Vyre_IsInfOp : Vyre_ClassifyOp<181, "is_inf", "Infinity test",
    "Whether `x` is an infinity of either sign.">;
def Vyre_IsFiniteOp : Vyre_ClassifyOp<182, "is_finite", "Finiteness test",
    "Whether `x` is neither an infinity nor a NaN.">;
def Vyre_IsNormalOp : Vyre_ClassifyOp<183, "is_normal", "Normality test",
    "Whether `x` is finite, and neither zero nor subnormal.">;
def Vyre_IsSubnormalOp : Vyre_ClassifyOp<184, "is_subnormal", "Subnormal test",
    "Whether `x` is subnormal. Zero is not.">;
def Vyre_SignBitOp : Vyre_ClassifyOp<185, "sign_bit", "Sign test",
    "Whether the sign bit of `x` is set, for zeros and NaNs too.">;
