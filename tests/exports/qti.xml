<?xml version="1.0" encoding="UTF-8"?>
<assessmentResult xmlns="http://www.imsglobal.org/xsd/imsqti_result_v2p1">
  <context sourcedId="i007"/>
  <itemResult identifier="item-1" datestamp="2026-01-05T09:00:10.000" sessionStatus="final">
    <responseVariable identifier="RESPONSE" cardinality="single" baseType="identifier">
      <candidateResponse><value>choice_1</value></candidateResponse>
    </responseVariable>
  </itemResult>
  <itemResult identifier="item-2" datestamp="2026-01-05T09:00:40.000" sessionStatus="final">
    <responseVariable identifier="numAttempts" cardinality="single" baseType="integer">
      <candidateResponse><value>1</value></candidateResponse>
    </responseVariable>
    <responseVariable identifier="duration" cardinality="single" baseType="duration">
      <candidateResponse><value>PT30S</value></candidateResponse>
    </responseVariable>
    <outcomeVariable identifier="SCORE" cardinality="single" baseType="float"><value>0</value></outcomeVariable>
    <responseVariable identifier="RESPONSE" cardinality="single" baseType="string">
      <correctResponse><value>A model answer.</value></correctResponse>
      <candidateResponse><value><![CDATA[<p>A <b>c</b>at&nbsp;in a café.</p><p>Black &amp; white.<br/>It sits.</p>]]></value></candidateResponse>
    </responseVariable>
  </itemResult>
  <itemResult identifier="item-2" datestamp="2026-01-05T09:09:00.000" sessionStatus="final">
    <responseVariable identifier="RESPONSE" cardinality="single" baseType="string">
      <candidateResponse><value>A &lt;cat&gt;  &amp; a dog.</value></candidateResponse>
    </responseVariable>
  </itemResult>
  <itemResult identifier="item-3" datestamp="2026-01-05T09:10:00.000" sessionStatus="final">
    <responseVariable identifier="RESPONSE" cardinality="single" baseType="string">
      <candidateResponse/>
    </responseVariable>
  </itemResult>
</assessmentResult>
