"""Words that tell a language where letter sequences do not. The lists are model-written."""

import regex

# The two standards spell these differently, or only one of them uses the word.
_INDONESIAN = """bahwa karena yaitu saja bisa mau uang berbeda perbedaan coba mencoba pikir berpikir pikiran paham kabar
obat pengobatan sehat kesehatan mobil sepeda kantor kepolisian tentara kapan nggak butuh membutuhkan dibutuhkan
kebutuhan persen miliar delapan nomor senin kamis jumat maret juni juli agustus desember inggris eropa spanyol prancis
jepang tiongkok italia serikat provinsi universitas aktivitas kualitas komunitas fasilitas identitas mayoritas kapasitas
prioritas kreativitas film musik televisi ponsel situs daring informasi kasus tim klub proyek pariwisata wisata
wisatawan bandara stasiun taksi bus toko kamar dokter pasien ilmuwan peneliti perusahaan karyawan bisnis pajak gratis
resmi berbagai mulai dimulai memulai sebagian bagian hewan samudra matematika fisika metode teknis praktis otomatis"""
_MALAY = """bahawa kerana iaitu sahaja mahu wang berbeza perbezaan cuba mencuba fikir berfikir fikiran faham khabar
kahwin ubat perubatan rawatan sihat kesihatan basikal polis tentera peratus bilion lapan nombor isnin khamis jumaat
julai ogos disember inggeris eropah sepanyol jepun itali syarikat universiti aktiviti kualiti komuniti fasiliti identiti
majoriti kapasiti kreativiti filem muzik televisyen maklumat kes kelab projek pelancongan stesen teksi bas bilik pesakit
saintis perniagaan rasmi pelbagai sebahagian bahagian sesetengah sekiranya manakala selepas semasa sebarang haiwan
matematik fizik kaedah teknikal automatik berkenaan menerusi perkhidmatan sukan mesej sokongan menyokong kanak"""
_ENGLISH = """the of is and was are were it its that this with for which from has have by there they you not what who
yes be been would will can about"""

# Forms of "to be" and other small words.
_HINDI = "है हैं था थी थे क्या नहीं यह वह किया गया गई लिए कौन"
_NEPALI = "हो हुन् छ छन् छैन होइन हुन्छ थियो र पनि दुई"
_BHOJPURI = """बा बाटे बाड़े बाड़न बाड़ी बाड़ें बाड़ऽ बानी हवे हवें हऽ हउवे रहल रहलन रहली कइल कईल कइलस कइलन कइले कईले गइल गईल भइल भईल
होला होखे होखेला जाला करेला सकेला खातिर नइखे नईखे कवन कवनो कौनो एगो आउर अउर अउरी एह ओह एकर ओकर जवन जेकरा अइसन कइसे रउआ
कहल दिहल देहल देखल लिहल बनावल मानल होई सकत"""

# Written Cantonese has small words of its own, in place of Mandarin's. Each is one character. Those that are also
# common in Mandarin words or names are left out, such as 係 (關係), 俾 (俾斯麥) and 咩.
_CANTONESE = regex.compile("[嘅咗喺哋嗰冇唔佢啲嘢咁噉嚟睇乜嚿攞揾搵諗谂啱瞓㗎喎]")
_MANDARIN = regex.compile("[的是了在他她它們们這这那沒没]")

_LISTS = {"id": _INDONESIAN, "ms": _MALAY, "en": _ENGLISH, "hi": _HINDI, "ne": _NEPALI, "bho": _BHOJPURI}
_TELLING = {language: frozenset(words.split()) for language, words in _LISTS.items()}
_WORD = regex.compile(r"\w+")


def chinese_languages(text: str) -> tuple[str, ...]:
    """Returns what Chinese text may be in: Mandarin (`zh`), Cantonese (`yue`), or either if it has signs of both."""
    cantonese, n_mandarin = _CANTONESE.findall(text), len(_MANDARIN.findall(text))
    if 4 * len(cantonese) <= n_mandarin or not cantonese:
        return ("zh",)
    return ("yue",) if len(set(cantonese)) >= 2 and len(cantonese) >= n_mandarin else ("yue", "zh")


def count_telling_words(text: str, language: str) -> int:
    """Counts the different telling words in a text, for a language that has a list."""
    return len(_TELLING[language].intersection(_WORD.findall(text.lower())))
