package claim

import (
	"strings"

	"github.com/culprit/culprit/internal/text"
)

const (
	englishGrammar = "the, of, and, to, is, are, was, were, be, been, being, it, its, it's, that, that's, this, these, those, with, for, from, by, at, on, " +
		"or, but, as, has, have, had, having, you, your, you're, you'll, you've, yours, we, we're, we've, we'll, our, they, they're, their, them, " +
		"he, his, him, she, her, i'm, i've, i'll, my, which, who, whom, whose, what, when, where, why, how, there, there's, here, here's, would, " +
		"could, should, can, may, might, must, shall, does, did, not, if, than, then, into, about"
	otherGrammar = "a, an, i, me, us, in, no, nor, so, do, done, doing, will, am, up, down, out, off, over, under, onto, upon, within, without, " +
		"through, throughout, between, among, across, along, around, after, before, during, while, until, since, because, although, though, despite, " +
		"however, also, both, either, neither, each, every, all, any, some, other, others, another, such, same, own, more, most, less, many, much, " +
		"few, several, very, too, just, only, even, still, yet, already, again, now, once, per, via, whether, against, towards, toward, one, ones, " +
		"itself, themselves, himself, herself, yourself, s, t, don't, doesn't, didn't, isn't, aren't, wasn't, weren't, can't, cannot, won't, " +
		"hasn't, haven't, yes, well, etc, e, g, pm, he's, she's, he'll, she'll, they'll, they've, it'll, enough, otherwise, amid, away, " +
		"someone, something, anyone, anything, everyone, everything, oneself, beyond, besides, whereas, unless"
	// A writer adds these words to arrange and attribute what a source says. They state nothing of their own.
	framing = "according, based, given, provide, mention, note, state, say, said, report, describe, explain, suggest, indicate, show, highlight, " +
		"discuss, express, comment, claim, reveal, emphasize, confirm, refer, list, cite, source, passage, document, article, text, context, data, " +
		"information, detail, result, question, answer, final, summary, summarize, overview, conclusion, overall, additionally, addition, " +
		"furthermore, moreover, therefore, thus, hence, finally, lastly, first, second, third, next, meanwhile, instead, alternatively, " +
		"nevertheless, nonetheless, example, instance, include, following, step, regarding, due, specifically, particularly, generally, " +
		"typically, usually, currently, approximately, roughly, nearly, various, variety, range, different, certain, specific, seem, appear, " +
		"use, make, made, take, took, taken, get, got, give, gave, go, went, come, came, find, found, know, known, call, offer, receive, locate, " +
		"feature, involve, consider, like, way, thing, term, type, aspect, option, available, total, please, sure, able, " +
		"ok, okay, certainly, absolutely, understood, unfortunately, fortunately"
)

var (
	english = text.NewLexicon(englishGrammar)
	grammar = text.NewLexicon(englishGrammar, otherGrammar)
	// foreign holds the commonest words of other languages that are written in Latin letters.
	foreign = text.NewLexicon("der, das, und, ist, sind, nicht, ein, eine, mit, für, ihr, ihre, wurde, zu, le, les, et, est, une, des, du, pour, " +
		"votre, vous, sont, el, los, las, es, una, del, por, para, que, su, está, il, di, che, è, sono, não, uma, seu, sua, foi, het, een, uw, " +
		"niet, voor, och, är, att, og, er, ikke, det, jest, nie, się, bir, ve, için, yang, dan, untuk, anda")
	grammarWords = setOf(englishGrammar+", "+otherGrammar, strings.ToLower)
	framingStems = stemSet(framing)

	// What follows these is offered, planned or asked for, not stated.
	offers = text.NewLexicon("let me, let us know, let's, feel free, don't hesitate, do not hesitate, would you, do you want, shall i, should i, " +
		"i can, i could, i will, i'll, i would, i'd, we can, we will, we'll, i suggest, i recommend, if you need, if you have any, if you'd, " +
		"if you would, if you want, if you like, if you wish, if you prefer, if there's anything, if there is anything, anything else")
	// These mark greetings, sympathy and talk about the answer itself.
	courtesies = text.NewLexicon("hello, hi there, dear, good morning, good afternoon, good evening, goodbye, thank you, thanks, you're welcome, " +
		"you are welcome, very welcome, my pleasure, glad, happy to, i hope, hope this, i understand, i appreciate, i wish, have a great, " +
		"have a good, have a nice, have a wonderful, have a safe, safe travels, take care, good luck, enjoy your, best regards, please hold, " +
		"here is, here's, here are")
	refusals = text.NewLexicon("sorry, apologize, apologise, apologies, i'm afraid, unable to answer, unable to provide, unable to determine, " +
		"i cannot, i can't, i could not, i couldn't, i am unable, i'm unable, i was unable, i am not able, i'm not able, i wasn't able, " +
		"i don't, i do not, i did not, i didn't, i found no, we cannot, we can't, cannot be determined, cannot be answered, " +
		"not possible to determine, not enough information, impossible to provide, impossible to answer, i ran into, went wrong, try again")
	requests = text.NewLexicon("please, kindly")
	// These say that the sources are silent.
	silences = text.NewLexicon("no information, not provide information, not provide any, not provide specific, not provide enough, not contain, " +
		"not mention, not mentioned, no mention, not specify, not specified, unspecified, not stated, not listed, not known, unknown, unclear, " +
		"not clear, not explicitly, no data, no details, no specific, information is not, information about, information on, information regarding")
	negators = text.NewLexicon("no, not, never, without, neither, nor, none, cannot, can't, don't, doesn't, didn't, isn't, aren't, wasn't, " +
		"weren't, won't, hasn't, haven't, hadn't, couldn't, wouldn't, shouldn't, lack, lacks, lacking, absence, unavailable, false")
	// These begin with a negator and negate nothing.
	notNegators = text.NewLexicon("not only, not just, no doubt, no matter, or not")
	contrasts   = text.NewLexicon("but, however, although, though, while, whereas, yet, except, despite, instead")
	hedges      = text.NewLexicon("about, around, approximately, approx, roughly, nearly, almost, over, under, than, some, circa, close to, at least, up to")
)

func stemSet(list string) map[uint64]bool { return setOf(list, text.Stem) }

func setOf[K comparable](list string, key func(string) K) map[K]bool {
	set := map[K]bool{}
	for word := range strings.SplitSeq(list, ", ") {
		set[key(word)] = true
	}
	return set
}

// numbered gives each word of a list its position in it, by hash.
func numbered(list string) map[uint32]int {
	positions := map[uint32]int{}
	for i, words := range strings.Split(list, ", ") {
		for word := range strings.SplitSeq(words, "/") {
			positions[text.Hash(word)] = i
		}
	}
	return positions
}

// isForeign reports whether a text is in a language other than English, to judge by its beginning.
func isForeign(words []text.Word) bool {
	const sample = 200
	words = words[:min(len(words), sample)]
	beyondASCII := 0
	for _, w := range words {
		if w.Shape&text.NonASCII != 0 {
			beyondASCII++
		}
	}
	signs := foreign.Count(words) + beyondASCII
	return signs*20 > len(words) && signs > english.Count(words)
}
